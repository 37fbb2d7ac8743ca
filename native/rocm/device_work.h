#pragma once

#include <set>

#include "../recorder/device_clock.h"
#include "../recorder/launches.h"
#include "../recorder/queue_order.h"
#include "abi.h"

namespace warpline::rocm {

struct Shape {
  Dim3 grid;
  Dim3 block;
  uint64_t sharedBytes;
};

struct Launch {
  Call call;
  std::optional<Shape> shape;
};

// Joins roctracer's records with the calls that launched them, and records them. For any thread.
class DeviceWork {
 public:
  // Now and then, it reads roctracer's clock. Only for where HSA is sure to be open, as within a HIP call.
  void compareClocks();

  // Work that HIP reports under no call is judged as the latest launch was.
  void noteActivities(uint32_t activities) { latestActivities_.store(activities, std::memory_order_relaxed); }

  // What is awaited and never comes is reported.
  void addLaunch(uint64_t correlation, const Launch& launch, bool isAwaited);
  void addActivity(const Activity& activity);

  bool isAwaitingAny();
  // For when the devices are known to be idle: the other calls failed, were captured, or needed no device.
  void stopAwaiting();

 private:
  struct Stream {
    uint32_t queue;
    QueueOrder order;
  };

  Stream& streamOf(const Activity& activity);
  void place(DeviceOp& op, const Activity& activity, int64_t calledNs);

  LaunchTable<Launch> launches_;
  std::atomic<uint32_t> latestActivities_ = 0;
  std::atomic<int64_t> nextComparisonNs_ = 0;

  std::mutex mutex_;
  DeviceClock clock_;
  std::set<uint64_t> awaited_;
  std::map<int, uint32_t> devices_;
  std::map<std::pair<int, uint64_t>, Stream> streams_;
};

}  // namespace warpline::rocm
