// A loop that prepares on the host and launches one kernel: PROGRAM HOST_WORK DEVICE_WORK WAITS.
#pragma once

#include <warpline.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

// Prints the mean step in seconds. The work is in millions of multiplications, each of which needs the one
// before.
void runLoop(char** words, auto launch, auto wait) {
  constexpr int kSteps = 30;
  const unsigned hostWork = atoi(words[1]) * 1'000'000, deviceWork = atoi(words[2]) * 1'000'000;
  launch(deviceWork);
  wait();
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < kSteps; ++step) {
    WarplineScope whole(("ProfilerStep#" + std::to_string(step)).c_str());
    {
      WarplineScope part("prepare");
      unsigned value = step;
      for (unsigned i = 0; i < hostWork; ++i) value = value * 1664525 + (value >> 7);
      asm volatile("" : : "r"(value));
    }
    launch(deviceWork);
    if (atoi(words[3])) wait();
  }
  wait();
  printf("%.6f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / kSteps);
}
