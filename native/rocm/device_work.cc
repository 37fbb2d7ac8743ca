#include "device_work.h"

#include <string>

#include "../recorder/args.h"
#include "libraries.h"

namespace warpline::rocm {
namespace {

constexpr int64_t kComparisonIntervalNs = 10'000'000;
// A reading can be interrupted, and the clock follows the narrowest.
constexpr int kReadingsPerComparison = 3;
constexpr size_t kMaxAwaited = 1 << 18;

struct Transfer {
  Command command;
  Kind kind;
  const char* name;
};

constexpr Transfer kTransfers[] = {
    {Command::DeviceToHost, Kind::Copy, "Memcpy DtoH (Device -> Host)"},
    {Command::HostToDevice, Kind::Copy, "Memcpy HtoD (Host -> Device)"},
    {Command::DeviceToDevice, Kind::Copy, "Memcpy DtoD (Device -> Device)"},
    {Command::DeviceToHost2D, Kind::Copy, "Memcpy DtoH (Device -> Host, 2D)"},
    {Command::HostToDevice2D, Kind::Copy, "Memcpy HtoD (Host -> Device, 2D)"},
    {Command::DeviceToDevice2D, Kind::Copy, "Memcpy DtoD (Device -> Device, 2D)"},
    {Command::ImageToHost, Kind::Copy, "Memcpy DtoH (Array -> Host)"},
    {Command::HostToImage, Kind::Copy, "Memcpy HtoD (Host -> Array)"},
    {Command::ImageToImage, Kind::Copy, "Memcpy DtoD (Array -> Array)"},
    {Command::ImageToDevice, Kind::Copy, "Memcpy DtoD (Array -> Device)"},
    {Command::DeviceToImage, Kind::Copy, "Memcpy DtoD (Device -> Array)"},
    {Command::Fill, Kind::Fill, "Memset (Device)"},
    {Command::FillImage, Kind::Fill, "Memset (Array)"},
};

Transfer transferOf(Command command) {
  const Transfer* found = std::ranges::find(kTransfers, command, &Transfer::command);
  return found == std::end(kTransfers) ? Transfer{command, Kind::Copy, "Memcpy"} : *found;
}

void addSizes(Args& args, const char* key, Dim3 sizes) {
  const uint32_t values[] = {sizes.x, sizes.y, sizes.z};
  args.list<uint32_t>(key, ArgType::Unsigned, values);
}

Args argsOf(const Activity& activity, const Launch& launch) {
  Args args;
  args.count("stream", activity.queue);
  if (activity.operation == Operation::Copy) {
    // HIP does not count those of arrays.
    if (activity.bytes) args.count("bytes", activity.bytes);
  } else if (launch.shape) {
    addSizes(args, "grid", launch.shape->grid);
    addSizes(args, "block", launch.shape->block);
    args.count("shared memory", launch.shape->sharedBytes);
  }
  args.inherit(launch.call);
  return args;
}

}  // namespace

void DeviceWork::compareClocks() {
  if (now() < nextComparisonNs_.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(mutex_);
  for (int reading = 0; reading < kReadingsPerComparison; ++reading) {
    uint64_t deviceNs = 0;
    const int64_t beforeNs = now();
    if (gRocm.roctracer_get_timestamp(&deviceNs) || !deviceNs) return;
    clock_.observe(deviceNs, beforeNs, now());
  }
  nextComparisonNs_.store(now() + kComparisonIntervalNs, std::memory_order_relaxed);
}

void DeviceWork::addLaunch(uint64_t correlation, const Launch& launch, bool isAwaited) {
  launches_.add(correlation, launch);
  if (!isAwaited) return;
  const std::lock_guard lock(mutex_);
  awaited_.insert(awaited_.end(), correlation);
  if (awaited_.size() > kMaxAwaited)
    awaited_.erase(awaited_.begin());
  else
    expectDeviceOp();
}

void DeviceWork::addActivity(const Activity& activity) {
  const bool isKernel = activity.operation == Operation::Dispatch;
  if (activity.domain != Domain::HipOps || !(isKernel || activity.operation == Operation::Copy)) return;
  const std::optional<Launch> launch =
      activity.correlation ? launches_.find(activity.correlation) : Launch{{.activities = latestActivities_}};
  const Transfer transfer = transferOf(activity.command);
  DeviceOp op{.kind = isKernel ? Kind::Kernel : transfer.kind};
  const bool isWanted = launch && launch->call.activities & activityOf(op.kind);

  if (isWanted && activity.beginNs && activity.endNs >= activity.beginNs) {
    const bool isNamed = isKernel && activity.kernelName && *activity.kernelName;
    op.name = isNamed ? internDemangled(activity.kernelName) : intern(isKernel ? "Kernel" : transfer.name);
    op.correlation = launch->call.correlation;
    place(op, activity, launch->call.startNs);
    addDeviceOp(op, argsOf(activity, *launch));
  } else if (isWanted) {
    // It has no times, and is reported as one that never ran.
    expectDeviceOp();
  }
  const std::lock_guard lock(mutex_);
  if (awaited_.erase(activity.correlation)) settleDeviceOp();
}

bool DeviceWork::isAwaitingAny() {
  const std::lock_guard lock(mutex_);
  return !awaited_.empty();
}

void DeviceWork::stopAwaiting() {
  const std::lock_guard lock(mutex_);
  for (size_t left = awaited_.size(); left; --left) settleDeviceOp();
  awaited_.clear();
}

DeviceWork::Stream& DeviceWork::streamOf(const Activity& activity) {
  Stream& stream = streams_[{activity.device, activity.queue}];
  if (stream.queue) return stream;
  const auto [device, isNew] = devices_.try_emplace(activity.device);
  if (isNew) device->second = numberDevice();
  stream.queue =
      defineQueue(device->second, "GPU", ("AMD GPU, node " + std::to_string(activity.device)).c_str(),
                  ("Stream " + std::to_string(activity.queue)).c_str());
  return stream;
}

void DeviceWork::place(DeviceOp& op, const Activity& activity, int64_t calledNs) {
  const std::lock_guard lock(mutex_);
  Stream& stream = streamOf(activity);
  op.queue = stream.queue;
  op.startNs = std::max(clock_.toHost(activity.beginNs), calledNs);
  op.endNs = op.startNs + clock_.toHost(activity.endNs) - clock_.toHost(activity.beginNs);
  stream.order.keep(op, activity.beginNs, activity.endNs);
}

}  // namespace warpline::rocm
