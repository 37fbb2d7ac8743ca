// A layer that stands in for a device with a clock of its own: far off, and fast or slow by SKEW_RATE.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstdlib>

static cl_icd_dispatch next, own;

static cl_int CL_API_CALL skewed(cl_event event, cl_profiling_info property, size_t room, void* value,
                                 size_t* size) {
  static const long double rate = atof(getenv("SKEW_RATE"));
  const cl_int result = next.clGetEventProfilingInfo(event, property, room, value, size);
  cl_ulong* timeNs = static_cast<cl_ulong*>(value);
  if (result == CL_SUCCESS && timeNs) *timeNs = *timeNs * rate + (cl_ulong{1} << 62);
  return result;
}

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info property, size_t, void* value, size_t*) {
  if (property != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint slots, const cl_icd_dispatch* target, cl_uint* ownSlots,
                               const cl_icd_dispatch** table) {
  own = next = *target;
  own.clGetEventProfilingInfo = skewed;
  *ownSlots = slots;
  *table = &own;
  return CL_SUCCESS;
}
