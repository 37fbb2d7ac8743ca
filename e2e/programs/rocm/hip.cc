// As with HIP's direct dispatch, a command is reported only after something has waited for it, by a thread of
// the runtime's, and possibly after that wait has returned.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <vector>

#include "../scenarios.h"
#include "stand_in.h"

namespace {

constexpr const char* kNames[] = {
    "unknown",
    "hipDeviceSynchronize",
    "hipEventRecord",
    "hipExtModuleLaunchKernel",
    "hipGetDeviceCount",
    "hipGetLastError",
    "hipGraphLaunch",
    "hipLaunchCooperativeKernel",
    "hipLaunchKernel",
    "hipMalloc",
    "hipMemcpyAsync",
    "hipMemcpyToSymbol",
    "hipMemsetAsync",
    "hipModuleLaunchKernel",
    "hipSetDevice",
    "hipStreamQuery",
    "hipStreamWaitEvent",
};

constexpr int kDeviceCount = 2;
// The nodes before it are CPUs.
constexpr int kFirstNode = 2;

struct Device {
  std::vector<Activity> batch;
  uint64_t busyUntilNs = 0;
};

struct Runtime {
  std::mutex mutex;
  std::condition_variable hasFinished;
  Device devices[kDeviceCount];
  std::vector<Activity> finished;
};

Runtime* gRuntime = nullptr;
std::atomic<Tracer> gTracer;
std::atomic<bool> gIsTornDown;
thread_local int tDevice = 0;
thread_local uint64_t tCorrelation = 0;

struct TearDown {
  ~TearDown() {
    gIsTornDown = true;
    if (gRuntime) hsa_shut_down();
  }
} gTearDown;

void* reportFinished(void*) {
  for (;;) {
    std::vector<Activity> finished;
    {
      std::unique_lock lock(gRuntime->mutex);
      gRuntime->hasFinished.wait(lock, [] { return !gRuntime->finished.empty(); });
      finished.swap(gRuntime->finished);
    }
    const Tracer tracer = gTracer;
    for (Activity& activity : finished) {
      if (tracer) tracer(Domain::HipOps, static_cast<uint32_t>(activity.operation), &activity);
    }
  }
}

void initialize() {
  hsa_init();
  gRuntime = new Runtime;
  pthread_t thread;
  pthread_create(&thread, nullptr, reportFinished, nullptr);
}

// Stands for a function's whole run.
class Traced {
 public:
  explicit Traced(const char* name, const HipCallData& data = {}) : call_{data, nullptr} {
    CHECK(!gIsTornDown);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize);
    while (strcmp(kNames[operation_], name)) ++operation_;
    const Tracer tracer = gTracer;
    if (!tracer || tracer(Domain::HipApi, operation_, &call_)) return;
    tCorrelation = call_.data.correlation;
    call_.report(operation_, &call_, Phase::Enter);
  }

  ~Traced() {
    if (!call_.report) return;
    call_.report(operation_, &call_, Phase::Exit);
    tCorrelation = 0;
  }

 private:
  uint32_t operation_ = 0;
  TracedCall call_;
};

Status enqueue(uint32_t operation, uint32_t kind, size_t bytes, const char* symbol = nullptr,
               uint64_t stream = 0) {
  const auto isNamed = [&](const char* name) { return symbol && !strcmp(symbol, name); };
  if (isNamed("invalid")) return 98;
  const std::lock_guard lock(gRuntime->mutex);
  Device& device = gRuntime->devices[tDevice];
  const uint64_t beginNs = std::max(device.busyUntilNs, standInClockNs());
  device.busyUntilNs = beginNs + (isNamed("endless") ? 3600'000'000'000
                                  : isNamed("brief") ? 100
                                                     : kCommandNs);
  Activity activity{Domain::HipOps,       Command{kind}, Operation{operation},
                    tCorrelation,         beginNs,       device.busyUntilNs,
                    kFirstNode + tDevice, stream,        {bytes}};
  if (operation == 0) activity.kernelName = symbol;
  if (isNamed("untimed")) activity.beginNs = activity.endNs = 0;
  device.batch.push_back(activity);
  return 0;
}

Status dispatch(const char* symbol, uint64_t stream = 0) { return enqueue(0, 0x11f0, 0, symbol, stream); }

Status barrier() { return enqueue(2, 0x11fe, 0); }

}  // namespace

extern "C" void hipRegisterTracerCallback(Tracer tracer) { gTracer = tracer; }

extern "C" const char* hipApiName(uint32_t operation) {
  return kNames[operation < std::size(kNames) ? operation : 0];
}

Status hipGetDeviceCount(int* count) {
  const Traced traced(__func__);
  *count = kDeviceCount;
  return 0;
}

Status hipSetDevice(int device) {
  const Traced traced(__func__);
  tDevice = device;
  return 0;
}

Status hipDeviceSynchronize() {
  const Traced traced(__func__);
  barrier();
  std::vector<Activity> batch;
  std::unique_lock lock(gRuntime->mutex);
  batch.swap(gRuntime->devices[tDevice].batch);
  const uint64_t untilNs = gRuntime->devices[tDevice].busyUntilNs;
  lock.unlock();
  while (standInClockNs() < untilNs) usleep(100);
  lock.lock();
  gRuntime->finished.insert(gRuntime->finished.end(), batch.begin(), batch.end());
  gRuntime->hasFinished.notify_one();
  return 0;
}

Status hipGetLastError() { return Traced(__func__), 0; }

Status hipMalloc() { return Traced(__func__), 0; }

Status hipStreamQuery() { return Traced(__func__), 0; }

Status hipEventRecord() { return Traced(__func__), barrier(); }

Status hipStreamWaitEvent() { return Traced(__func__), barrier(); }

Status hipLaunchKernel(const char* symbol, Dim3 grid, Dim3 block, size_t sharedBytes, uint64_t stream) {
  const Traced traced(__func__, {.launch = {symbol, grid, block, nullptr, nullptr, sharedBytes}});
  return dispatch(symbol, stream);
}

Status hipLaunchCooperativeKernel(const char* symbol, Dim3 grid, Dim3 block, uint32_t sharedBytes) {
  const Traced traced(__func__, {.cooperativeLaunch = {symbol, grid, block, nullptr, nullptr, sharedBytes}});
  return dispatch(symbol);
}

Status hipModuleLaunchKernel(const char* symbol, Dim3 grid, Dim3 block, uint32_t sharedBytes) {
  const Traced traced(__func__, {.moduleLaunch = {symbol, grid, block, sharedBytes}});
  return dispatch(symbol);
}

Status hipExtModuleLaunchKernel(const char* symbol, Dim3 workItems, Dim3 block, size_t sharedBytes) {
  const Traced traced(__func__, {.extendedLaunch = {symbol, workItems, block, sharedBytes}});
  return dispatch(symbol);
}

Status hipGraphLaunch() {
  const Traced traced(__func__);
  enqueue(0, 0x11f1, 0, "_Z5firstv");
  enqueue(0, 0x11f1, 0, "_Z6secondv");
  return enqueue(1, 0x1207, 8);
}

Status hipMemcpyAsync(uint32_t kind, size_t bytes) {
  return Traced(__func__), kind ? enqueue(1, kind, bytes) : 0;
}

Status hipMemsetAsync(size_t bytes) { return Traced(__func__), enqueue(1, 0x1207, bytes); }

Status hipMemcpyToSymbol(size_t bytes) { return Traced(__func__), hipMalloc(), enqueue(1, 0x11f4, bytes); }
