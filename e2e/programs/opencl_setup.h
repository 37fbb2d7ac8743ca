#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "scenarios.h"

#define OK(call) CHECK((call) == CL_SUCCESS)

constexpr size_t kItems = 4096;
constexpr size_t kBytes = kItems * sizeof(cl_uint);

inline cl_device_id device;
inline cl_context context;
inline cl_program program;

inline void setUp(const char* source, const char* options = "") {
  cl_platform_id platform;
  OK(clGetPlatformIDs(1, &platform, nullptr));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  OK(clBuildProgram(program, 1, &device, options, nullptr, nullptr));
}

// By default, without profiling.
inline cl_command_queue newQueue(cl_bitfield flags = 0) {
  return clCreateCommandQueue(context, device, flags, nullptr);
}

inline cl_mem newBuffer() { return clCreateBuffer(context, CL_MEM_READ_WRITE, kBytes, nullptr, nullptr); }

inline void launch(cl_command_queue queue, const char* name, cl_mem buffer, cl_event wait = nullptr,
                   cl_event* event = nullptr) {
  const cl_kernel kernel = clCreateKernel(program, name, nullptr);
  const size_t local = 64;
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kItems, &local, !!wait, wait ? &wait : nullptr,
                            event));
  OK(clReleaseKernel(kernel));
}
