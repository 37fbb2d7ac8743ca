// Stands in for a Khronos loader of 2026, which starts and ends a layer through functions that ocl-icd never
// calls.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <dlfcn.h>

#include "scenarios.h"

int main() {
  void* layer = dlopen(getenv("OPENCL_LAYERS"), RTLD_NOW);
  CHECK(layer);
  using Initialize =
      cl_int(cl_uint, const cl_icd_dispatch*, cl_uint*, const cl_icd_dispatch**, const cl_properties*);
  const auto initialize = reinterpret_cast<Initialize*>(dlsym(layer, "clInitLayerWithProperties"));
  const auto getInfo = reinterpret_cast<pfn_clGetLayerInfo>(dlsym(layer, "clGetLayerInfo"));
  const auto finish = reinterpret_cast<cl_int (*)()>(dlsym(layer, "clDeinitLayer"));

  char name[16];
  CHECK(getInfo(CL_LAYER_NAME, sizeof name, name, nullptr) == CL_SUCCESS);
  CHECK(getInfo(CL_LAYER_NAME, 2, name, nullptr) == CL_INVALID_VALUE);
  puts(name);

  // Its table is shorter than the layer's, and has a gap.
  cl_icd_dispatch driver{};
  driver.clFlush = [](cl_command_queue) -> cl_int { return -9999; };
  const cl_icd_dispatch* table;
  cl_uint slots;
  CHECK(initialize(100, &driver, &slots, &table, nullptr) == CL_SUCCESS && slots == 100);
  CHECK(table->clFlush(nullptr) == -9999 && !table->clFinish && finish() == CL_SUCCESS);
}
