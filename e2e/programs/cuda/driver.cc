// Stands in for CUDA's driver and runtime. A kernel is its name, a graph a list of names, and a stream its
// id.
#include <cuda_runtime_api.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "stand_in.h"

Tool gStandInTool = {[](CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, [](const void*, size_t) {},
                     [] { return uint64_t{1}; }};

namespace {

constexpr uint32_t kNone = CUPTI_SYNCHRONIZATION_INVALID_VALUE;
constexpr uint64_t kWorkNs = 2000;

uint32_t gLastId = getenv("STAND_IN_FIRST_ID") ? atol(getenv("STAND_IN_FIRST_ID")) : 0;
thread_local uint32_t tId, tDevice;

// Work carries the innermost call's id, which may or may not be that of the runtime call around it.
template <typename Body>
auto traced(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* name, Body body) {
  const uint32_t outer = tId;
  if (!outer || !getenv("STAND_IN_SHARES_IDS")) {
    do tId = __atomic_add_fetch(&gLastId, 1, __ATOMIC_RELAXED);
    while (!tId);
  }
  CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER, .functionName = name, .correlationId = tId};
  gStandInTool.call(domain, id, &data);
  auto result = body();
  data.callbackSite = CUPTI_API_EXIT;
  data.functionReturnValue = &result;
  gStandInTool.call(domain, id, &data);
  tId = outer;
  return result;
}

#define RUNTIME(name, ...) \
  traced(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name, #name, [&] { __VA_ARGS__; })
#define DRIVER(name, ...) \
  traced(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name, [&] { __VA_ARGS__; })

uint32_t idOf(CUstream stream) { return stream ? reinterpret_cast<uintptr_t>(stream) : 7; }

template <typename Record>
cudaError_t report(Record record, uint32_t stream, bool finishes = true) {
  const uint64_t start = gStandInTool.now();
  for (uint64_t now = start; start > 1 && now < start + kWorkNs;) now = gStandInTool.now();
  const char* skew = getenv("STAND_IN_SKEW_NS");
  record.start = finishes ? start + atol(skew ? skew : "0") : 0;
  record.end = finishes ? record.start + kWorkNs : 0;
  if constexpr (requires { record.deviceId; }) record.deviceId = tDevice;
  record.contextId = tDevice + 1;
  record.streamId = stream;
  record.correlationId = tId;
  gStandInTool.record(&record, sizeof record);
  return cudaSuccess;
}

cudaError_t reportSync(CUpti_ActivitySynchronizationType type, uint32_t stream, uint32_t event = kNone) {
  return report(Sync{.kind = CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, .type = type, .cudaEventId = event},
                stream);
}

Kernel kernelNamed(const void* name) {
  return {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
          .registersPerThread = 32,
          .staticSharedMemory = 16,
          .name = static_cast<const char*>(name)};
}

}  // namespace

CUresult cuDriverGetVersion(int* version) {
  *version = getenv("STAND_IN_DRIVER") ? atoi(getenv("STAND_IN_DRIVER")) : CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned) {
  return DRIVER(cuInit, {
    const char* path = getenv("CUDA_INJECTION64_PATH");
    void* library = path ? dlopen(path, RTLD_NOW) : nullptr;
    if (library && reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))() != 1) abort();
    for (const uint32_t id : {0, 1}) {
      const char* name = id ? "Second GPU" : "First GPU";
      const Device device{.kind = CUPTI_ACTIVITY_KIND_DEVICE, .id = id, .name = name, .isCudaVisible = 1};
      const Context context{.kind = CUPTI_ACTIVITY_KIND_CONTEXT, .contextId = id + 1, .deviceId = id};
      gStandInTool.record(&device, sizeof device);
      gStandInTool.record(&context, sizeof context);
    }
    return CUDA_SUCCESS;
  });
}

CUresult cuLaunchKernel(CUfunction name, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void**,
                        void**) {
  if (!name) return DRIVER(cuLaunchKernel, return CUDA_ERROR_INVALID_HANDLE);
  Kernel kernel = kernelNamed(name);
  kernel.gridX = gridX, kernel.gridY = gridY, kernel.gridZ = gridZ;
  kernel.blockX = blockX, kernel.blockY = blockY, kernel.blockZ = blockZ;
  kernel.dynamicSharedMemory = sharedBytes;
  return DRIVER(cuLaunchKernel_ptsz, report(kernel, idOf(stream), strcmp(kernel.name, "endless"));
                return CUDA_SUCCESS);
}

cudaError_t cudaLaunchKernel(const void* name, dim3 grid, dim3 block, void**, size_t sharedBytes,
                             cudaStream_t stream) {
  return RUNTIME(cudaLaunchKernel_ptsz_v7000, {
    const CUresult error =
        cuLaunchKernel(static_cast<CUfunction>(const_cast<void*>(name)), grid.x, grid.y, grid.z, block.x,
                       block.y, block.z, sharedBytes, stream, nullptr, nullptr);
    return error ? cudaErrorInvalidDeviceFunction : cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  return RUNTIME(cudaGraphLaunch_v10000, {
    const char** names = reinterpret_cast<const char**>(graph);
    for (uint64_t node = 0; names[node]; ++node) {
      Kernel kernel = kernelNamed(names[node]);
      kernel.graphId = 3;
      kernel.graphNodeId = node;
      report(kernel, idOf(stream));
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyAsync(void*, const void*, size_t bytes, cudaMemcpyKind direction, cudaStream_t stream) {
  Copy copy{.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .bytes = bytes};
  const bool isUp = direction == cudaMemcpyHostToDevice;
  copy.copyKind = isUp ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  copy.srcKind = isUp ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  copy.dstKind = isUp ? CUPTI_ACTIVITY_MEMORY_KIND_DEVICE : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
  return RUNTIME(cudaMemcpyAsync_v3020, return report(copy, idOf(stream)));
}

cudaError_t cudaMemcpyPeerAsync(void*, int to, const void*, int from, size_t bytes, cudaStream_t stream) {
  PeerCopy copy{
      .kind = CUPTI_ACTIVITY_KIND_MEMCPY2, .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, .bytes = bytes};
  copy.srcKind = copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  copy.srcDeviceId = from;
  copy.dstDeviceId = to;
  return RUNTIME(cudaMemcpyPeerAsync_v4000, return report(copy, idOf(stream)));
}

cudaError_t cudaMemsetAsync(void*, int value, size_t bytes, cudaStream_t stream) {
  Fill fill{
      .kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes, .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};
  fill.value = value;
  return RUNTIME(cudaMemsetAsync_v3020, return report(fill, idOf(stream)));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return RUNTIME(cudaStreamSynchronize_v3020,
                 return reportSync(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, idOf(stream)));
}

cudaError_t cudaDeviceSynchronize() {
  return RUNTIME(cudaDeviceSynchronize_v3020,
                 return reportSync(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, kNone));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t, unsigned) {
  return RUNTIME(cudaStreamWaitEvent_v3020,
                 return reportSync(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT, idOf(stream), 9));
}

cudaError_t cudaEventQuery(cudaEvent_t) {
  return RUNTIME(cudaEventQuery_v3020,
                 reportSync(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE, kNone, 9);
                 return cudaErrorNotReady);
}

cudaError_t cudaSetDevice(int device) {
  return RUNTIME(cudaSetDevice_v3020, tDevice = device; return cudaSuccess);
}

cudaError_t cudaDeviceReset() { return RUNTIME(cudaDeviceReset_v3020, return cudaSuccess); }

const char* cudaGetErrorString(cudaError_t) { return RUNTIME(cudaGetErrorString_v3020, return "an error"); }
