#include "calls.h"

#include <cstring>

#include "collector.h"
#include "device_work.h"
#include "libraries.h"

namespace warpline::rocm {
namespace {

constexpr uint32_t kHipApi = static_cast<uint32_t>(Domain::HipApi);

// Frameworks make these all the time, and they take no time. ROCm 6 has two forms of hipGetDeviceProperties.
constexpr const char* kLeftOut[] = {
    "__hipPopCallConfiguration",
    "__hipPushCallConfiguration",
    "hipCtxSetCurrent",
    "hipDevicePrimaryCtxGetState",
    "hipEventCreateWithFlags",
    "hipEventQuery",
    "hipEventRecord",
    "hipGetDevice",
    "hipGetDeviceCount",
    "hipGetDeviceProperties",
    "hipGetDevicePropertiesR0000",
    "hipGetDevicePropertiesR0600",
    "hipGetLastError",
    "hipModuleGetFunction",
    "hipPeekAtLastError",
    "hipSetDevice",
};

struct OpenCall {
  uint64_t correlation;
  Call call;
};

// HIP's calls can make others, a few deep. An array needs no destructor, so it still works during exit.
constexpr size_t kMaxDepth = 8;
constinit thread_local OpenCall tOpenCalls[kMaxDepth]{};
constinit thread_local size_t tDepth = 0;

template <typename Arguments>
Shape shapeOf(const Arguments& launch) {
  return {launch.grid, launch.block, launch.sharedBytes};
}

uint32_t blocksFor(uint32_t workItems, uint32_t blockSize) {
  return blockSize ? (uint64_t{workItems} + blockSize - 1) / blockSize : 0;
}

std::optional<Shape> shapeOf(std::string_view name, const HipCallData& data) {
  if (name == "hipLaunchKernel" || name == "hipExtLaunchKernel") return shapeOf(data.launch);
  if (name == "hipLaunchCooperativeKernel") return shapeOf(data.cooperativeLaunch);
  if (name == "hipModuleLaunchKernel" || name == "hipModuleLaunchCooperativeKernel")
    return shapeOf(data.moduleLaunch);
  if (name != "hipExtModuleLaunchKernel" && name != "hipHccModuleLaunchKernel") return std::nullopt;
  const auto [items, block, sharedBytes] = shapeOf(data.extendedLaunch);
  return Shape{{blocksFor(items.x, block.x), blocksFor(items.y, block.y), blocksFor(items.z, block.z)},
               block,
               sharedBytes};
}

// The kind of device work that a call is there to launch, or 0.
uint32_t activityLaunchedBy(std::string_view name) {
  if (name.starts_with("hipMemcpy") || name.starts_with("hipDrvMemcpy")) return WARPLINE_COPIES;
  if (name.starts_with("hipMemset")) return WARPLINE_FILLS;
  const bool isLaunch = name.find("Launch") != name.npos && name != "hipLaunchHostFunc";
  return isLaunch ? WARPLINE_KERNELS : 0;
}

void enter(uint32_t operation, const HipCallData& data) {
  const char* name = gRocm.roctracer_op_string(kHipApi, operation, 0);
  Call call;
  if (name) beginCall(call, name);
  tOpenCalls[tDepth++ % kMaxDepth] = {data.correlation, call};

  DeviceWork* work = deviceWork();
  if (!work || !name) return;
  const uint32_t activity = activityLaunchedBy(name);
  if (activity) work->noteActivities(call.activities);
  // A loop that polls would push the launch that it waits for out of the table.
  if (!call.activities || strstr(name, "Query")) return;
  work->compareClocks();
  work->addLaunch(data.correlation, {call, shapeOf(name, data)}, call.activities & activity);
  if (activity) startCollecting();
}

void leave(const HipCallData& data) {
  if (!tDepth) return;
  const auto& [correlation, call] = tOpenCalls[--tDepth % kMaxDepth];
  if (correlation != data.correlation || !call.activities) return;
  // roctracer does not tell what a call returned.
  endCall(call, nullptr);
  if (DeviceWork* work = deviceWork()) work->compareClocks();
}

void onCall(uint32_t, uint32_t operation, const void* pointer, void*) {
  const HipCallData& data = *static_cast<const HipCallData*>(pointer);
  data.phase == Phase::Enter ? enter(operation, data) : leave(data);
}

}  // namespace

void traceCalls() {
  gRocm.roctracer_enable_domain_callback(Domain::HipApi, onCall, nullptr);
  for (const char* name : kLeftOut) {
    uint32_t operation;
    if (!gRocm.roctracer_op_code(kHipApi, name, &operation, nullptr))
      gRocm.roctracer_disable_op_callback(Domain::HipApi, operation);
  }
}

}  // namespace warpline::rocm
