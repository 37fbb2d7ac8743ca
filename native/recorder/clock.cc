#include "clock.h"

#include <cstdio>
#include <cstring>

namespace warpline {
namespace {

struct Reading {
  int64_t own;
  int64_t otherNs;
};

// Two clocks at one moment: the tightest of several tries, since any one can be interrupted.
template <typename Read>
Reading readTogether(Read readOwn, clockid_t other) {
  Reading best{};
  int64_t bestGap = INT64_MAX;
  for (int attempt = 0; attempt < 32; ++attempt) {
    const int64_t before = readOwn();
    const int64_t otherNs = readClock(other);
    const int64_t gap = readOwn() - before;
    if (gap >= bestGap) continue;
    bestGap = gap;
    best = {before + gap / 2, otherNs};
  }
  return best;
}

#ifdef __x86_64__
// The kernel keeps time by the counter only while it is steady and agrees across cores.
bool kernelTrustsCounter() {
  char name[8] = "";
  FILE* file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
  if (!file) return false;
  const bool isCounter = fgets(name, sizeof name, file) && !strcmp(name, "tsc\n");
  fclose(file);
  return isCounter;
}

// Readings are good to about 20 ns, so this finds the rate to about one part in a million.
void calibrateCounter(Header& header) {
  const auto readCounter = [] { return static_cast<int64_t>(__builtin_ia32_rdtsc()); };
  const Reading first = readTogether(readCounter, CLOCK_MONOTONIC);
  for (timespec left{0, 20'000'000}; nanosleep(&left, &left);) continue;
  const Reading last = readTogether(readCounter, CLOCK_MONOTONIC);
  header.clockBase = last.own;
  header.clockScale = (static_cast<__int128>(last.otherNs - first.otherNs) << 32) / (last.own - first.own);
}
#endif

}  // namespace

void startClock(Header& header) {
  header.clockBase = readClock(CLOCK_MONOTONIC);
#ifdef __x86_64__
  if (kernelTrustsCounter()) calibrateCounter(header);
#endif
  const Reading wall = readTogether([&] { return nowNs(header); }, CLOCK_REALTIME);
  header.originNs = wall.otherNs - wall.own;
}

}  // namespace warpline
