#include "perf_ring.h"

#include <asm/perf_regs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <atomic>
#include <bit>

#include "../recorder/clock.h"

namespace warpline {
namespace {

constexpr uint32_t kStackBytes = 16 << 10;

// The pages count as locked memory, so they hold only a few samples.
constexpr size_t kRingBytes = 128 << 10;

// In the order of DWARF's numbers.
constexpr int kRegisters[] = {PERF_REG_X86_AX,  PERF_REG_X86_DX,  PERF_REG_X86_CX,  PERF_REG_X86_BX,
                              PERF_REG_X86_SI,  PERF_REG_X86_DI,  PERF_REG_X86_BP,  PERF_REG_X86_SP,
                              PERF_REG_X86_R8,  PERF_REG_X86_R9,  PERF_REG_X86_R10, PERF_REG_X86_R11,
                              PERF_REG_X86_R12, PERF_REG_X86_R13, PERF_REG_X86_R14, PERF_REG_X86_R15,
                              PERF_REG_X86_IP};

constexpr uint64_t kRegisterMask = [] {
  uint64_t mask = 0;
  for (const int number : kRegisters) mask |= uint64_t{1} << number;
  return mask;
}();

struct SampleRecord {
  perf_event_header header;
  int64_t timeNs;
  uint64_t abi;
  uint64_t registers[std::size(kRegisters)];
  // The stack follows, and then how many of its bytes were copied.
  uint64_t stackBytes;
};

}  // namespace

std::unique_ptr<PerfRing> PerfRing::open(pid_t tid, int64_t periodNs, std::string& refusal) {
  perf_event_attr request{};
  request.size = sizeof request;
  request.type = PERF_TYPE_SOFTWARE;
  request.config = PERF_COUNT_SW_CPU_CLOCK;
  request.sample_period = periodNs;
  request.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  request.sample_regs_user = kRegisterMask;
  request.sample_stack_user = kStackBytes;
  request.clockid = CLOCK_MONOTONIC;
  request.use_clockid = request.sample_id_all = request.context_switch = request.mmap = true;
  request.wakeup_events = 1;
  const auto ask = [&] { return syscall(SYS_perf_event_open, &request, tid, -1, -1, PERF_FLAG_FD_CLOEXEC); };
  int descriptor = ask();
  request.exclude_kernel = descriptor < 0;
  if (descriptor < 0) descriptor = ask();
  if (descriptor < 0) {
    if (errno != ESRCH)
      refusal = std::string("Running threads have no native stacks, since perf_event_open failed: ") +
                strerror(errno) +
                ". Set kernel.perf_event_paranoid to 2 or less; a container also needs CAP_PERFMON.";
    return nullptr;
  }
  File file(descriptor);
  void* mapped = mmap(nullptr, getpagesize() + kRingBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapped != MAP_FAILED)
    return std::unique_ptr<PerfRing>(new PerfRing(std::move(file), request.exclude_kernel, mapped, periodNs));
  refusal =
      "Some running threads have no native stacks, since each needs 132 KiB of locked memory. Raise "
      "`ulimit -l` or kernel.perf_event_mlock_kb.";
  return nullptr;
}

PerfRing::~PerfRing() { munmap(page_, getpagesize() + kRingBytes); }

void PerfRing::tellSample(const char* bytes, Listener& listener) {
  SampleRecord sample;
  memcpy(&sample, bytes, sizeof sample);
  if (sample.header.size < sizeof sample || sample.abi != PERF_SAMPLE_REGS_ABI_64) return;
  Registers registers{.areAllKnown = true};
  for (size_t at = 0; at < std::size(kRegisters); ++at)
    registers.values[at] =
        sample.registers[std::popcount(kRegisterMask & ((uint64_t{1} << kRegisters[at]) - 1))];
  uint64_t copied = 0;
  if (sample.stackBytes) memcpy(&copied, bytes + sizeof sample + sample.stackBytes, sizeof copied);
  listener.onSample(sample.timeNs, startNextPeriod(sample.timeNs), registers,
                    {bytes + sizeof sample, copied});
}

// Returns the CPU time until the next sample. A change restarts the kernel's timer, so a change long after a
// sample would favour the code that follows a sleep.
int64_t PerfRing::startNextPeriod(int64_t sampleNs) {
  period_.countSample();
  const int64_t lateNs = readClock(CLOCK_MONOTONIC) - sampleNs;
  if (!period_.isChangeDue() || lateNs > period_.ns() / 10) return period_.ns();
  period_.change();
  const int64_t periodNs = period_.ns();
  ioctl(file, PERF_EVENT_IOC_PERIOD, &periodNs);
  return lateNs + periodNs;
}

void PerfRing::drain(Listener& listener) {
  static char whole[1 << 16];
  const char* ring = reinterpret_cast<const char*>(page_) + getpagesize();
  const uint64_t head = std::atomic_ref(page_->data_head).load(std::memory_order_acquire);
  for (uint64_t tail = page_->data_tail; tail < head;) {
    const size_t at = tail % kRingBytes;
    const auto header = *reinterpret_cast<const perf_event_header*>(ring + at);
    const size_t beforeEnd = std::min<size_t>(header.size, kRingBytes - at);
    memcpy(whole, ring + at, beforeEnd);
    memcpy(whole + beforeEnd, ring, header.size - beforeEnd);
    std::atomic_ref(page_->data_tail).store(tail += header.size, std::memory_order_release);
    int64_t timeNs;
    memcpy(&timeNs, whole + sizeof header, sizeof timeNs);
    if (header.type == PERF_RECORD_SAMPLE)
      tellSample(whole, listener);
    else if (header.type == PERF_RECORD_MMAP)
      listener.onCodeMapped();
    else if (header.type == PERF_RECORD_SWITCH && header.misc & PERF_RECORD_MISC_SWITCH_OUT)
      listener.onSwitchOut(timeNs, header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
    else if (header.type == PERF_RECORD_SWITCH)
      listener.onSwitchIn(timeNs);
  }
}

}  // namespace warpline
