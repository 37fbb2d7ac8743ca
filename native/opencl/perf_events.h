// The counters of perf_event_open, under perf's names. The addon lists them, and the layer reads them.
#pragma once

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace warpline {

struct PerfEvent {
  const char* name;
  const char* description;
  uint32_t type;
  uint64_t config;
  // What happens only inside Linux would count as 0 without the right to look there.
  bool needsKernel = false;

  // For a thread and those that it starts, and switched off. Gives a descriptor, or -1 with errno.
  int open(pid_t thread) const {
    perf_event_attr attributes{};
    attributes.type = type;
    attributes.size = sizeof attributes;
    attributes.config = config;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.disabled = attributes.inherit = attributes.exclude_hv = true;
    attributes.exclude_kernel = !needsKernel;
    return syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
  }
};

constexpr uint64_t cacheReads(uint64_t cache, bool missed) {
  return cache | PERF_COUNT_HW_CACHE_OP_READ << 8 |
         (missed ? PERF_COUNT_HW_CACHE_RESULT_MISS : PERF_COUNT_HW_CACHE_RESULT_ACCESS) << 16;
}

// clang-format off
inline constexpr PerfEvent kPerfEvents[] = {
    {"task-clock", "CPU time, in nanoseconds", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"cpu-clock", "CPU time by each core's timer, in nanoseconds", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"page-faults", "Page faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", "Page faults that read no disk", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", "Page faults that read a disk", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"context-switches", "Times that a thread left its core", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, true},
    {"cpu-migrations", "Moves to another core", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, true},
    {"cycles", "Core cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"ref-cycles", "Cycles at the nominal frequency", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"instructions", "Instructions retired", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branches", "Branches retired", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", "Branches mispredicted", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"cache-references", "Cache accesses, mostly of the last level", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", "Cache misses, mostly of the last level", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"stalled-cycles-frontend", "Cycles stalled in issue", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", "Cycles stalled in retirement", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"L1-dcache-loads", "Reads of the first data cache", PERF_TYPE_HW_CACHE, cacheReads(PERF_COUNT_HW_CACHE_L1D, false)},
    {"L1-dcache-load-misses", "Reads that missed the first data cache", PERF_TYPE_HW_CACHE, cacheReads(PERF_COUNT_HW_CACHE_L1D, true)},
    {"LLC-loads", "Reads of the last cache", PERF_TYPE_HW_CACHE, cacheReads(PERF_COUNT_HW_CACHE_LL, false)},
    {"LLC-load-misses", "Reads that missed the last cache", PERF_TYPE_HW_CACHE, cacheReads(PERF_COUNT_HW_CACHE_LL, true)},
    {"dTLB-load-misses", "Reads that missed the data TLB", PERF_TYPE_HW_CACHE, cacheReads(PERF_COUNT_HW_CACHE_DTLB, true)},
};
// clang-format on

}  // namespace warpline
