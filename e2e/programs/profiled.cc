// OpenCL programs whose results a careless replay would change, or that it would hang.
#include <sys/mman.h>

#include <atomic>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "opencl_setup.h"

namespace {

const char* kSource = R"(
// No call of printf is left in here.
kernel void add(global uint* data) { data[get_global_id(0)] += STEP; }
kernel void blend(global uint* whole, global uint* part, global const uint* table) {
  const size_t i = get_global_id(0);
  if (i < 1024) whole[i] = 3 * whole[i] + table[i];
  else if (i < 2048) part[i - 1024] ^= 5 * part[i - 1024] + 1;
}
kernel void spin(global uint* data, uint rounds, local uint* scratch) {
  uint value = data[get_global_id(0)];
  for (uint i = 0; i < rounds; ++i) value = value * 1664525 + (value >> 7);
  scratch[get_local_id(0)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = scratch[63 - get_local_id(0)];
}
kernel void paint(write_only image2d_t image) { write_imagef(image, (int2)(0, 0), (float4)(1)); }
kernel void look(read_only image2d_t image, global uint* data) { data[get_global_id(0)] += get_image_width(image); }
)";

constexpr size_t kGroup = 64;

cl_mem filledBuffer(cl_mem_flags flags = CL_MEM_READ_WRITE) {
  std::vector<cl_uint> data(kItems);
  std::iota(data.begin(), data.end(), 0);
  return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, kBytes, data.data(), nullptr);
}

void printSum(cl_command_queue queue, cl_mem buffer) {
  std::vector<cl_uint> data(kItems);
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kBytes, data.data(), 0, nullptr, nullptr));
  printf("%u\n", std::accumulate(data.begin(), data.end(), 0u));
}

template <typename... Values>
cl_kernel kernelWith(const char* name, Values... values) {
  const cl_kernel kernel = clCreateKernel(program, name, nullptr);
  [[maybe_unused]] cl_uint index = 0;
  (OK(clSetKernelArg(kernel, index++, sizeof values, &values)), ...);
  return kernel;
}

void run(cl_command_queue queue, cl_kernel kernel) {
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kItems, &kGroup, 0, nullptr, nullptr));
}

// Through a sub-buffer alone, and together with its whole. The host may not touch `hidden`.
void inPlace(long) {
  const cl_command_queue queue = newQueue();
  const cl_mem whole = filledBuffer(), table = filledBuffer(CL_MEM_READ_ONLY);
  const cl_mem hidden = filledBuffer(CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS), shown = newBuffer();
  const cl_buffer_region region{kBytes / 2, kBytes / 4};
  const cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  launch(queue, "add", whole);
  run(queue, kernelWith("blend", whole, part, table));
  run(queue, kernelWith("blend", hidden, part, table));
  OK(clEnqueueCopyBuffer(queue, hidden, shown, 0, 0, kBytes, 0, nullptr, nullptr));
  printSum(queue, whole);
  printSum(queue, shown);
  for (const cl_mem buffer : {part, whole, hidden, shown}) OK(clReleaseMemObject(buffer));
}

void work(long) {
  const cl_command_queue queue = newQueue();
  for (const cl_uint rounds : {10, 20000}) {
    const cl_kernel kernel = kernelWith("spin", filledBuffer(), rounds);
    OK(clSetKernelArg(kernel, 2, rounds == 10 ? 256 : 1024, nullptr));
    run(queue, kernel);
  }
  OK(clFinish(queue));
}

// The kernels wait directly, by their queue's order, through another queue, behind a barrier, and not at all.
void userEvents(long) {
  const cl_command_queue first = newQueue(), second = newQueue(),
                         unordered = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const cl_mem buffer = filledBuffer();
  const cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event marked;
  launch(first, "add", buffer, gate);
  launch(first, "add", buffer);
  OK(clEnqueueMarkerWithWaitList(first, 0, nullptr, &marked));
  launch(second, "add", buffer, marked);
  launch(unordered, "add", filledBuffer());
  OK(clEnqueueBarrierWithWaitList(unordered, 1, &marked, nullptr));
  launch(unordered, "add", filledBuffer());
  // It blocks until the gate opens, and must not keep the other threads from enqueueing.
  std::jthread reader(printSum, second, buffer);
  usleep(20000);
  launch(newQueue(), "add", filledBuffer());
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  reader.join();
  launch(second, "add", buffer);
  printSum(second, buffer);
  OK(clFinish(unordered));
}

// The layer does not follow OpenCL 1.0's way to wait, as it cannot an extension's.
void hiddenWait(long) {
  const cl_command_queue queue = newQueue();
  const cl_mem buffer = filledBuffer();
  const cl_event gate = clCreateUserEvent(context, nullptr);
  OK(clEnqueueWaitForEvents(queue, 1, &gate));
  for (int i = 0; i < 2; ++i) launch(queue, "add", buffer);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  launch(queue, "add", buffer);
  printSum(queue, buffer);
}

// A callback enqueues a kernel, and then waits for a lock that is held while another is enqueued.
void callback(long) {
  static std::mutex mutex;
  static std::atomic<int> stage;
  static const cl_command_queue queue = newQueue(), other = newQueue();
  static const cl_mem buffer = filledBuffer();
  const cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event event;
  launch(other, "add", filledBuffer(), gate, &event);
  const auto respond = [](cl_event, cl_int, void*) {
    launch(queue, "add", buffer);
    stage = 1;
    const std::lock_guard lock(mutex);
    stage = 2;
  };
  OK(clSetEventCallback(event, CL_COMPLETE, respond, nullptr));
  std::unique_lock lock(mutex);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  while (!stage) usleep(1000);
  launch(queue, "add", buffer);
  lock.unlock();
  while (stage < 2) usleep(1000);
  printSum(queue, buffer);
}

void irreversible(long hasPipes) {
  const cl_command_queue queue = newQueue();
  auto* shared = static_cast<cl_uint*>(clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0));
  const cl_uint zero = 0;
  OK(clEnqueueSVMMemFill(queue, shared, &zero, sizeof zero, kBytes, 0, nullptr, nullptr));
  const cl_kernel add = kernelWith("add");
  OK(clSetKernelArgSVMPointer(add, 0, shared));
  run(queue, add);
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_mem image = clCreateImage2D(context, CL_MEM_READ_WRITE, &format, 8, 4, 0, nullptr, nullptr);
  const cl_mem buffer = filledBuffer();
  run(queue, kernelWith("paint", image));
  run(queue, kernelWith("look", image, buffer));
  // The same kernel is fit for replay once its argument is a buffer.
  OK(clSetKernelArg(add, 0, sizeof buffer, &buffer));
  run(queue, add);
  if (hasPipes) launch(queue, "add", clCreatePipe(context, 0, sizeof zero, kItems, nullptr, nullptr));
  printSum(queue, buffer);
  OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, kBytes, 0, nullptr, nullptr));
  printf("%u\n", shared[7]);
}

// PoCL 3 aborts if it is asked for a binary while a kernel with a required size is running.
void requiredSize(long) {
  setUp(R"(kernel __attribute__((reqd_work_group_size(64, 1, 1))) void slow(global uint* data) {
    for (int i = 0; i < 20000; ++i) data[get_global_id(0)] = data[get_global_id(0)] * 1664525 + (i >> 3);
  })");
  const cl_command_queue queue = newQueue();
  const cl_mem buffer = filledBuffer();
  launch(queue, "slow", buffer);
  printSum(queue, buffer);
}

// On PoCL, what waits for an event that has already failed never ends.
void failedEvent(long) {
  const cl_command_queue doomed = newQueue(), queue = newQueue();
  const cl_mem buffer = filledBuffer();
  const cl_event gate = clCreateUserEvent(context, nullptr);
  OK(clSetUserEventStatus(gate, -5));
  clEnqueueMarkerWithWaitList(doomed, 1, &gate, nullptr);
  launch(queue, "add", buffer);
  printSum(queue, buffer);
}

// An input that cannot be written though its flags allow it, and an output that is though they do not.
void protectedMemory(long) {
  const cl_command_queue queue = newQueue();
  void* zeros = mmap(nullptr, kBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const cl_mem table = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kBytes, zeros, nullptr);
  const cl_mem buffer = filledBuffer(CL_MEM_READ_ONLY);
  run(queue, kernelWith("blend", buffer, filledBuffer(), table));
  printSum(queue, buffer);
}

void printing(long) {
  setUp(R"(kernel void say(global uint* data) { if (!get_global_id(0)) printf("said %u\n", data[1]); })");
  const cl_command_queue queue = newQueue();
  launch(queue, "say", filledBuffer());
  OK(clFinish(queue));
}

// They share a queue and a buffer, so a copy of another's could land between a kernel's passes.
void threads(long rounds) {
  const cl_command_queue queue = newQueue();
  const cl_mem buffer = filledBuffer();
  const auto addAndRead = [&] {
    std::vector<cl_uint> data(kItems);
    for (cl_uint round = 0, last = 0; round < rounds; ++round, last = data[0]) {
      launch(queue, "add", buffer);
      OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kBytes, data.data(), 0, nullptr, nullptr));
      CHECK(data[0] > last);
    }
  };
  { const std::jthread first(addAndRead), second(addAndRead), third(addAndRead); }
  printSum(queue, buffer);
}

}  // namespace

int main(int argc, char** argv) {
  setUp(kSource, "-DSTEP=7 -cl-kernel-arg-info");
  return runScenario(argc, argv,
                     {{"in-place", inPlace},
                      {"work", work},
                      {"user-events", userEvents},
                      {"hidden-wait", hiddenWait},
                      {"callback", callback},
                      {"irreversible", irreversible},
                      {"printing", printing},
                      {"failed-event", failedEvent},
                      {"protected", protectedMemory},
                      {"required-size", requiredSize},
                      {"threads", threads}});
}
