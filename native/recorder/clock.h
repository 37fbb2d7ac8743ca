// The clock of a recording: nanoseconds since it began, alike in all its processes.
#pragma once

#include <time.h>

#include "format.h"

namespace warpline {

inline int64_t readClock(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// Chooses between the time stamp counter and CLOCK_MONOTONIC, and notes the wall-clock time of 0.
void startClock(Header& header);

inline int64_t nowNs(const Header& header) {
#ifdef __x86_64__
  if (header.clockScale) {
    const __int128 ticks = static_cast<int64_t>(__builtin_ia32_rdtsc() - header.clockBase);
    return static_cast<int64_t>(ticks * static_cast<int64_t>(header.clockScale) >> 32);
  }
#endif
  return readClock(CLOCK_MONOTONIC) - static_cast<int64_t>(header.clockBase);
}

}  // namespace warpline
