#include "runtime.h"

namespace warpline::opencl {
namespace {

// A list that only grows, and so is read without a lock.
struct Platform {
  cl_platform_id handle;
  Extensions functions;
  const Platform* next;
};
std::atomic<const Platform*> gPlatforms;

// An invalid object goes to any platform, which refuses it.
template <typename FindContext>
const Extensions& extensionsFor(FindContext findContext) {
  const Platform* platform = gPlatforms;
  if (!platform->next) return platform->functions;
  const auto devices = askList<cl_device_id>(gRuntime.clGetContextInfo, findContext(), CL_CONTEXT_DEVICES);
  const auto handle = devices.empty()
                          ? nullptr
                          : ask<cl_platform_id>(gRuntime.clGetDeviceInfo, devices[0], CL_DEVICE_PLATFORM);
  while (platform->next && platform->handle != handle) platform = platform->next;
  return platform->functions;
}

}  // namespace

void addPlatform(cl_platform_id handle) {
  for (const Platform* known = gPlatforms; known; known = known->next) {
    if (known->handle == handle) return;
  }
  Platform* platform = new Platform{handle, {}, gPlatforms};
#define FIND(name)                                                         \
  platform->functions.name = reinterpret_cast<decltype(Extensions::name)>( \
      gRuntime.clGetExtensionFunctionAddressForPlatform(handle, #name));
  OPENCL_EXTENSIONS(FIND)
  while (!gPlatforms.compare_exchange_weak(platform->next, platform)) continue;
}

const Extensions& extensionsOf(cl_context context) {
  return extensionsFor([&] { return context; });
}

const Extensions& extensionsOf(cl_command_queue queue) {
  return extensionsFor(
      [&] { return ask<cl_context>(gRuntime.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT); });
}

const Extensions& extensionsOf(cl_kernel kernel) {
  return extensionsFor([&] { return ask<cl_context>(gRuntime.clGetKernelInfo, kernel, CL_KERNEL_CONTEXT); });
}

}  // namespace warpline::opencl
