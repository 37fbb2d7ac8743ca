#include "opencl_setup.h"
#include "pair_loop.h"

int main(int count, char** words) {
  CHECK(count == 4);
  setUp(R"(kernel void churn(global uint* data, uint count) {
    uint value = data[0];
    for (uint i = 0; i < count; ++i) value = value * 1664525 + (value >> 7) + 1;
    data[0] = value;
  })");
  const cl_command_queue queue = newQueue();
  const cl_mem buffer = newBuffer();
  const cl_kernel kernel = clCreateKernel(program, "churn", nullptr);
  const auto launch = [&](cl_uint work) {
    const size_t one = 1;
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(kernel, 1, sizeof work, &work));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    OK(clFlush(queue));
  };
  runLoop(words, launch, [&] { OK(clFinish(queue)); });
}
