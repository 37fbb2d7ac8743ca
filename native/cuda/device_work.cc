#include "device_work.h"

#include "calls.h"
#include "descriptions.h"

namespace warpline::cuda {
namespace {

// So that a time which CUPTI extrapolates to before the recording is still positive.
constexpr int64_t kClockOffsetNs = int64_t{1} << 50;

// A time further ahead than this is on a clock that another client of CUPTI has set.
constexpr int64_t kMaxSkewNs = 10'000'000'000;

int64_t toHost(uint64_t timestamp) { return timestamp - kClockOffsetNs; }

// Work that is unfinished at the exit, or that found no room on the device, has zeros.
bool areTimes(uint64_t start, uint64_t end) {
  return start >= kClockOffsetNs - kMaxSkewNs && end >= start && end <= cuptiClock() + kMaxSkewNs;
}

template <typename Record>
const Record& as(const CUpti_Activity& record) {
  return reinterpret_cast<const Record&>(record);
}

}  // namespace

uint64_t CUPTIAPI cuptiClock() { return now() + kClockOffsetNs; }

void DeviceWork::learn(const CUpti_Activity& record) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONTEXT) {
    const auto& context = as<ContextRecord>(record);
    deviceByContext_[context.contextId] = context.deviceId;
  } else if (record.kind == CUPTI_ACTIVITY_KIND_DEVICE) {
    // The name is not freed, since only some versions of CUPTI hand it over.
    const auto& device = as<DeviceRecord>(record);
    if (device.name && (device.isCudaVisible || !devices_.contains(device.id)))
      devices_[device.id].name = device.name;
  }
}

void DeviceWork::add(const CUpti_Activity& record) {
  const auto addOnDevice = [&](Kind kind, const auto& work) { addWork(kind, work.deviceId, work); };
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return addOnDevice(Kind::Kernel, as<KernelRecord>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return addOnDevice(Kind::Copy, as<CopyRecord>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return addOnDevice(Kind::Copy, as<PeerCopyRecord>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return addOnDevice(Kind::Fill, as<FillRecord>(record));
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION: {
      const auto& sync = as<SyncRecord>(record);
      const auto context = deviceByContext_.find(sync.contextId);
      if (context != deviceByContext_.end()) addWork(Kind::DeviceSync, context->second, sync);
      return;
    }
    default:
      return;
  }
}

template <typename Record>
void DeviceWork::addWork(Kind kind, uint32_t deviceId, const Record& record) {
  const bool isSync = kind == Kind::DeviceSync;
  deviceByContext_.try_emplace(record.contextId, deviceId);
  // A sync with no known call is a query, which waits for nothing.
  const Call call = findLaunch(record.correlationId).value_or(Call{isSync ? 0 : latestActivities()});
  if (!(call.activities & activityOf(kind))) return;
  if (!areTimes(record.start, record.end)) return expectDeviceOp();

  Stream& stream = streamOf(deviceId, record.contextId, record.streamId);
  const int64_t durationNs = record.end - record.start;
  // CUPTI's conversion can be off by microseconds, which must not put work before its call.
  const int64_t startNs = std::max(toHost(record.start), call.startNs);
  Args args;
  DeviceOp op{kind, describe(record, args), stream.queue, call.correlation, startNs, startNs + durationNs};
  // A sync is timed on the host.
  if (!isSync) stream.order.keep(op, record.start, record.end);
  args.count("cuda device", deviceId);
  args.count("context", record.contextId);
  args.add("stream", ArgType::Int, record.streamId == kNoId ? -1 : int64_t{record.streamId});
  args.inherit(call);
  addDeviceOp(op, args);
}

DeviceWork::Stream& DeviceWork::streamOf(uint32_t deviceId, uint32_t contextId, uint32_t streamId) {
  Stream& stream = streams_[{deviceId, contextId, streamId}];
  if (stream.queue) return stream;
  Device& device = devices_[deviceId];
  if (device.number < 0) device.number = numberDevice();
  const std::string title =
      streamId == kNoId ? "Context " + std::to_string(contextId) : "Stream " + std::to_string(streamId);
  stream.queue = defineQueue(device.number, "GPU", device.name.c_str(), title.c_str());
  return stream;
}

}  // namespace warpline::cuda
