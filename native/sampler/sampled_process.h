#pragma once

#include "python.h"
#include "writer.h"

namespace warpline {

// What all sampled threads and processes share.
struct Sampling {
  Writer& writer;
  int64_t periodNs;
  // An epoll instance, which wakes the sampler for the threads' rings.
  int poller;
};

// What the threads of one process share.
class SampledProcess {
 public:
  SampledProcess(pid_t pid, const Sampling& sampling) : pid(pid), sampling(sampling), space(pid) {}

  // Without registers, the stack has only its Python frames. See `AddressSpace::unwind` and `Python::read`.
  std::shared_ptr<Stack> stackOf(pid_t tid, const Registers* registers, std::span<const char> copy = {},
                                 uint64_t futex = 0);

  bool hasPython() const { return python_ != nullptr; }

  // A garbage collection that a sample has met is looked at often, to find its end. Returns whether it goes
  // on.
  bool followCollection();

  void addLoss(const std::string& text) { sampling.writer.addLoss(pid, text); }

  const pid_t pid;
  const Sampling& sampling;
  AddressSpace space;

 private:
  void refresh();

  std::unique_ptr<Python> python_;
  AddressSpace::Mapping pythonMapping_{};
  struct {
    pid_t tid;
    int64_t firstSeenNs, lastSeenNs;
  } collection_{};
};

}  // namespace warpline
