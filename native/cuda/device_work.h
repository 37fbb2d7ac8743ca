#pragma once

#include <map>
#include <string>
#include <tuple>

#include "../recorder/args.h"
#include "../recorder/queue_order.h"
#include "vendor.h"

namespace warpline::cuda {

// The clock that CUPTI is given. It converts the device's times to it, and keeps 0 for a missing time.
uint64_t CUPTIAPI cuptiClock();

// Turns CUPTI's activity records into the recording's. For one thread only.
class DeviceWork {
 public:
  // Takes note of a device or a context.
  void learn(const CUpti_Activity& record);
  // Records a kernel, a copy, a fill or a sync.
  void add(const CUpti_Activity& record);

 private:
  struct Device {
    std::string name = "NVIDIA GPU";
    // In the recording, from its first work on.
    int64_t number = -1;
  };

  struct Stream {
    uint32_t queue = 0;
    QueueOrder order;
  };

  template <typename Record>
  void addWork(Kind kind, uint32_t deviceId, const Record& record);
  Stream& streamOf(uint32_t deviceId, uint32_t contextId, uint32_t streamId);

  std::map<uint32_t, Device> devices_;
  std::map<uint32_t, uint32_t> deviceByContext_;
  // By device, context and stream.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Stream> streams_;
};

}  // namespace warpline::cuda
