#pragma once

#include <linux/perf_event.h>

#include <memory>

#include "address_space.h"
#include "varying_period.h"

namespace warpline {

// The kernel's samples and context switches of one thread. Times are those of CLOCK_MONOTONIC.
class PerfRing {
 public:
  struct Listener {
    virtual void onSample(int64_t timeNs, int64_t weightNs, const Registers& registers,
                          std::span<const char> stack) = 0;
    virtual void onSwitchIn(int64_t timeNs) = 0;
    virtual void onSwitchOut(int64_t timeNs, bool isPreempted) = 0;
    virtual void onCodeMapped() = 0;
  };

  // Null if the thread has ended, or if the kernel refuses, for which `refusal` gets a sentence.
  static std::unique_ptr<PerfRing> open(pid_t tid, int64_t periodNs, std::string& refusal);
  ~PerfRing();

  void drain(Listener& listener);

  // The period can change only if the ring is drained right after a sample.
  bool wantsPromptDrain() const { return period_.isChangeDue(); }

  // It is ready to read after each sample.
  const File file;
  // A user without privileges gets no sample while the thread runs in the kernel.
  const bool missesKernel;

 private:
  PerfRing(File file, bool missesKernel, void* mapped, int64_t periodNs)
      : file(std::move(file)),
        missesKernel(missesKernel),
        page_(static_cast<perf_event_mmap_page*>(mapped)),
        period_(periodNs) {}

  void tellSample(const char* bytes, Listener& listener);
  int64_t startNextPeriod(int64_t sampleNs);

  perf_event_mmap_page* page_;
  VaryingPeriod period_;
};

}  // namespace warpline
