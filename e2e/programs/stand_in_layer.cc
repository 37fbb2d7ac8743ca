// A layer below Warpline's that stands in for what PoCL is not. It has clEnqueueWaitForEvents, and each
// variable switches on one more part:
//   SKEW_RATE    a device clock that is far off, and fast or slow by this factor
//   NO_RESTORE   a runtime that loses every copy to a buffer that was copied from before
//   PIPES        pipes, which are buffers underneath
//   GPU_NAME     an AMD GPU of this name and generation 9, with fixed register counts and an ISA
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstdlib>
#include <cstring>
#include <set>

static cl_icd_dispatch next, own;

static cl_int give(const void* answer, size_t bytes, size_t room, void* value, size_t* size) {
  if (value && room < bytes) return CL_INVALID_VALUE;
  if (value) memcpy(value, answer, bytes);
  if (size) *size = bytes;
  return CL_SUCCESS;
}

template <typename Value>
static cl_int give(Value answer, size_t room, void* value, size_t* size) {
  return give(&answer, sizeof answer, room, value, size);
}

static cl_int skewed(cl_event event, cl_profiling_info property, size_t room, void* value, size_t* size) {
  static const long double rate = atof(getenv("SKEW_RATE"));
  const cl_int result = next.clGetEventProfilingInfo(event, property, room, value, size);
  cl_ulong* timeNs = static_cast<cl_ulong*>(value);
  if (result == CL_SUCCESS && timeNs) *timeNs = *timeNs * rate + (cl_ulong{1} << 62);
  return result;
}

static cl_int copyOrLose(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromAt, size_t toAt,
                         size_t bytes, cl_uint count, const cl_event* waits, cl_event* event) {
  static std::set<cl_mem> saved;
  if (saved.contains(to)) return next.clEnqueueMarkerWithWaitList(queue, count, waits, event);
  saved.insert(from);
  return next.clEnqueueCopyBuffer(queue, from, to, fromAt, toAt, bytes, count, waits, event);
}

static cl_mem onlyPipe;

static cl_mem createPipe(cl_context context, cl_mem_flags, cl_uint packetBytes, cl_uint packets,
                         const cl_pipe_properties*, cl_int* error) {
  return onlyPipe = next.clCreateBuffer(context, CL_MEM_READ_WRITE, packetBytes * packets, nullptr, error);
}

static cl_int describeMemory(cl_mem memory, cl_mem_info property, size_t room, void* value, size_t* size) {
  if (memory == onlyPipe && property == CL_MEM_TYPE)
    return give<cl_mem_object_type>(CL_MEM_OBJECT_PIPE, room, value, size);
  return next.clGetMemObjectInfo(memory, property, room, value, size);
}

static cl_int describeGpu(cl_device_id device, cl_device_info property, size_t room, void* value,
                          size_t* size) {
  const char* name = getenv("GPU_NAME");
  switch (property) {
    case CL_DEVICE_NAME:
      return give(name, strlen(name) + 1, room, value, size);
    case CL_DEVICE_TYPE:
      return give<cl_device_type>(CL_DEVICE_TYPE_GPU, room, value, size);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return give<size_t>(256, room, value, size);
    case CL_DEVICE_GFXIP_MAJOR_AMD:
      return give<cl_uint>(9, room, value, size);
    case CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD:
      return give<cl_uint>(4, room, value, size);
    case CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD:
      return give<cl_uint>(65536, room, value, size);
    default:
      return next.clGetDeviceInfo(device, property, room, value, size);
  }
}

static cl_int describeRegisters(cl_kernel, cl_device_id, cl_uint question, size_t room, void* value,
                                size_t* size) {
  constexpr size_t kAnswers[] = {0, 0, 10, 64, 0, 0, 65536, 0, 0, 0, 102, 20, 256, 41};
  return question < std::size(kAnswers) ? give(kAnswers[question], room, value, size) : CL_INVALID_VALUE;
}

static void* findExtension(cl_platform_id platform, const char* name) {
  return strcmp(name, "clGetKernelInfoAMD") ? next.clGetExtensionFunctionAddressForPlatform(platform, name)
                                            : reinterpret_cast<void*>(describeRegisters);
}

static cl_int describeKernel(cl_kernel kernel, cl_kernel_info property, size_t room, void* value,
                             size_t* size) {
  return property == 0x407d ? give("s_endpgm", 8, room, value, size)
                            : next.clGetKernelInfo(kernel, property, room, value, size);
}

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info property, size_t room, void* value, size_t* size) {
  return property == CL_LAYER_API_VERSION
             ? give<cl_layer_api_version>(CL_LAYER_API_VERSION_100, room, value, size)
             : CL_INVALID_VALUE;
}

cl_int CL_API_CALL clInitLayer(cl_uint slots, const cl_icd_dispatch* target, cl_uint* ownSlots,
                               const cl_icd_dispatch** table) {
  own = next = *target;
  own.clEnqueueWaitForEvents = [](cl_command_queue queue, cl_uint count, const cl_event* events) {
    return next.clEnqueueBarrierWithWaitList(queue, count, events, nullptr);
  };
  if (getenv("SKEW_RATE")) own.clGetEventProfilingInfo = skewed;
  if (getenv("NO_RESTORE")) own.clEnqueueCopyBuffer = copyOrLose;
  if (getenv("PIPES")) {
    own.clCreatePipe = createPipe;
    own.clGetMemObjectInfo = describeMemory;
  }
  if (getenv("GPU_NAME")) {
    own.clGetDeviceInfo = describeGpu;
    own.clGetExtensionFunctionAddressForPlatform = findExtension;
    own.clGetKernelInfo = describeKernel;
  }
  *ownSlots = slots;
  *table = &own;
  return CL_SUCCESS;
}
