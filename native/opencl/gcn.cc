#include "gcn.h"

namespace warpline::opencl {
namespace {

using GetKernelInfo = cl_int (*)(cl_kernel, cl_device_id, cl_uint, size_t, void*, size_t*);

// The questions of clGetKernelInfoAMD, which no public header has.
enum KernelInfo : cl_uint {
  kScratchRegisters = 1,
  kWavefrontSize = 3,
  kUsedSgprs = 11,
  kAvailableVgprs = 12,
  kUsedVgprs = 13
};

// CDNA also calls itself generation 9, and has other limits.
bool isCdna(const std::string& name) {
  return name.starts_with("gfx908") || name.starts_with("gfx90a") || name.starts_with("gfx94") ||
         name.starts_with("gfx95");
}

}  // namespace

void describeGcn(Args& args, cl_kernel kernel, const Device& device) {
  if (!(device.type & CL_DEVICE_TYPE_GPU)) return;
  const auto getDeviceInfo = gRuntime.clGetDeviceInfo;
  const auto generation = ask<cl_uint>(getDeviceInfo, device.handle, CL_DEVICE_GFXIP_MAJOR_AMD);
  if (!generation) return;
  const auto getInfo = reinterpret_cast<GetKernelInfo>(gRuntime.clGetExtensionFunctionAddressForPlatform(
      ask<cl_platform_id>(getDeviceInfo, device.handle, CL_DEVICE_PLATFORM), "clGetKernelInfoAMD"));
  if (!getInfo) return;
  const auto add = [&](const char* key, KernelInfo question) {
    size_t value = 0;
    if (!getInfo(kernel, device.handle, question, sizeof value, &value, nullptr)) args.count(key, value);
  };
  add("VGPRs", kUsedVgprs);
  add("SGPRs", kUsedSgprs);
  add("scratch registers", kScratchRegisters);
  if (generation < 6 || generation > 9 || isCdna(askText(getDeviceInfo, device.handle, CL_DEVICE_NAME)))
    return;
  args.count("GCN generation", generation);
  add("wavefront size", kWavefrontSize);
  add("max VGPRs", kAvailableVgprs);
  args.count("SIMDs per CU", ask<cl_uint>(getDeviceInfo, device.handle, CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD));
  args.count("local memory per CU",
             ask<cl_uint>(getDeviceInfo, device.handle, CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD));
  args.count("max work-group size", ask<size_t>(getDeviceInfo, device.handle, CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

}  // namespace warpline::opencl
