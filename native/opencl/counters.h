// Where a dispatch's counters come from. A source for a GPU is another subclass, and a case in `countersFor`.
#pragma once

#include "state.h"

namespace warpline::opencl {

// One pass's counters. The device is idle when each is called. A failure is a phrase that gives its cause.
class CounterSource {
 public:
  virtual ~CounterSource() = default;

  // Gives a failure, or "".
  virtual std::string start(std::span<const std::string> names) = 0;
  // The same. Each counter that ran throughout is added under "counter NAME".
  virtual std::string stop(Args& values) = 0;
};

// Null if there is no source for it.
std::unique_ptr<CounterSource> countersFor(const Device& device);

}  // namespace warpline::opencl
