#include <time.h>
#include <warpline.h>

#include <algorithm>
#include <vector>

#include "scenarios.h"

namespace {

int64_t monotonicNs() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// Prints the nanoseconds that a range takes, and two readings of the clock: medians of rounds taken in turn.
void cost(long count) {
  const auto measure = [&](auto work) {
    const int64_t startNs = monotonicNs();
    for (long i = 0; i < count; ++i) {
      work();
      asm volatile("" ::: "memory");
    }
    return static_cast<double>(monotonicNs() - startNs) / count;
  };
  std::vector<double> ranges, clocks;
  for (int round = 0; round < 9; ++round) {
    ranges.push_back(measure([] { WarplineScope scope("a range of the benchmark"); }));
    clocks.push_back(measure([] { return monotonicNs() - monotonicNs(); }));
  }
  for (auto* times : {&ranges, &clocks}) {
    std::sort(times->begin(), times->end());
    printf("%f ", (*times)[times->size() / 2]);
  }
}

// A million ranges a second, nested three deep, in a burst for each millisecond.
void million(long seconds) {
  const int64_t startNs = monotonicNs();
  for (long burst = 1; burst <= seconds * 1000; ++burst) {
    for (int batch = 0; batch < 100; ++batch) {
      WarplineScope outer("batch");
      for (const char* name : {"read", "transform", "write"}) {
        WarplineScope stage(name);
        for (const char* part : {"head", "body"}) WarplineScope inner(part);
      }
    }
    const int64_t dueNs = startNs + burst * 1'000'000;
    const timespec due{dueNs / 1'000'000'000, dueNs % 1'000'000'000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr);
  }
}

}  // namespace

int main(int argc, char** argv) { return runScenario(argc, argv, {{"cost", cost}, {"million", million}}); }
