#pragma once

#include "adapter.h"

namespace warpline {

// A correction of a device's clock must not make work on one queue overlap that did not.
class QueueOrder {
 public:
  // Moves an op to after the one before it, if the device's own times had it there. That one is already
  // written, so an op that would then end after `seenDoneNs` is cut short.
  void keep(DeviceOp& op, uint64_t deviceStartNs, uint64_t deviceEndNs, int64_t seenDoneNs = INT64_MAX) {
    const int64_t overlapNs =
        deviceStartNs >= lastDeviceEndNs_ ? std::max<int64_t>(0, lastEndNs_ - op.startNs) : 0;
    op.startNs += overlapNs;
    lastEndNs_ = op.endNs = std::clamp(seenDoneNs, op.startNs, op.endNs + overlapNs);
    lastDeviceEndNs_ = deviceEndNs;
  }

 private:
  uint64_t lastDeviceEndNs_ = 0;
  int64_t lastEndNs_ = 0;
};

}  // namespace warpline
