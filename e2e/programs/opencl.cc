#include <signal.h>
#include <warpline.h>

#include <barrier>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "opencl_setup.h"

namespace {

const char* kSource = R"(
kernel void add(global uint* data) { data[get_global_id(0) % 4096] += 1; }
kernel void scale(global uint* data) { data[get_global_id(0) % 4096] *= 2; }
kernel void churn(global uint* data) {
  uint value = data[get_global_id(0)];
  for (int i = 0; i < 1000; ++i) value = value * 1664525 + (value >> 7);
  data[get_global_id(0)] = value;
})";

// One of each kind of activity. It prints a sum that depends on all of it.
void everything(long) {
  const cl_command_queue first = newQueue(), second = newQueue();
  const cl_mem a = newBuffer(), leaked = newBuffer();
  std::vector<cl_uint> data(kItems, 1);
  const cl_uint five = 5;
  cl_event added, marked;

  WarplineScope scope("everything");
  warpline_push(WARPLINE_OP_STACK, 11, "the op");
  OK(clEnqueueWriteBuffer(first, a, CL_FALSE, 0, kBytes, data.data(), 0, nullptr, nullptr));
  OK(clEnqueueFillBuffer(first, a, &five, sizeof five, 0, 64, 0, nullptr, nullptr));
  launch(first, "add", a, nullptr, &added);
  warpline_pop(WARPLINE_OP_STACK);
  OK(clEnqueueMarkerWithWaitList(first, 1, &added, &marked));
  launch(second, "scale", a, marked);
  OK(clEnqueueBarrierWithWaitList(second, 0, nullptr, nullptr));
  OK(clEnqueueCopyBuffer(second, a, leaked, 0, 0, kBytes, 0, nullptr, nullptr));
  void* mapped =
      clEnqueueMapBuffer(second, leaked, CL_TRUE, CL_MAP_READ, 0, 128, 0, nullptr, nullptr, nullptr);
  OK(clEnqueueUnmapMemObject(second, leaked, mapped, 0, nullptr, nullptr));
  OK(clEnqueueReadBuffer(second, leaked, CL_TRUE, 0, kBytes, data.data(), 0, nullptr, nullptr));
  CHECK(clEnqueueReadBuffer(second, a, CL_TRUE, 1, kBytes, data.data(), 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
  CHECK(!clCreateKernel(program, "missing", nullptr));
  OK(clRetainMemObject(a));
  OK(clReleaseMemObject(a));
  warpline_mark("still held");
  warpline_counter("items", kItems);
  OK(clReleaseMemObject(a));
  printf("%u\n", std::accumulate(data.begin(), data.end(), 0u));
}

void shapes(long) {
  const cl_command_queue queue = newQueue();
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_mem image = clCreateImage2D(context, CL_MEM_READ_WRITE, &format, 8, 4, 0, nullptr, nullptr);
  const cl_mem buffer = newBuffer();
  const size_t origin[3] = {}, region[3] = {8, 4, 1};
  const float color[4] = {};
  std::vector<char> host(kBytes);
  void* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 256, 0);
  OK(clEnqueueFillImage(queue, image, color, origin, region, 0, nullptr, nullptr));
  OK(clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region, 0, 0, nullptr, nullptr));
  OK(clEnqueueCopyBufferToImage(queue, buffer, image, 0, origin, region, 0, nullptr, nullptr));
  OK(clEnqueueReadImage(queue, image, CL_FALSE, origin, region, 0, 0, host.data(), 0, nullptr, nullptr));
  OK(clEnqueueReadBufferRect(queue, buffer, CL_FALSE, origin, origin, region, 0, 0, 0, 0, host.data(), 0,
                             nullptr, nullptr));
  OK(clEnqueueSVMMemFill(queue, shared, color, 4, 256, 0, nullptr, nullptr));
  OK(clEnqueueSVMMemcpy(queue, CL_TRUE, host.data(), shared, 100, 0, nullptr, nullptr));
  clSVMFree(context, shared);
}

// Prints all that a layer could disturb.
void observe(long) {
  const cl_queue_properties none[] = {0};
  const cl_queue_properties unordered[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  const cl_queue_properties unknown[] = {0x7777, 1, 0};
  cl_int error = 0;
  CHECK(!clCreateCommandQueueWithProperties(context, device, unknown, &error));
  printf("unknown property: %d\n", error);
  const cl_mem buffer = newBuffer();
  for (const cl_command_queue queue :
       {newQueue(), newQueue(CL_QUEUE_PROFILING_ENABLE),
        clCreateCommandQueueWithProperties(context, device, nullptr, nullptr),
        clCreateCommandQueueWithProperties(context, device, none, nullptr),
        clCreateCommandQueueWithProperties(context, device, unordered, nullptr)}) {
    cl_bitfield flags = 0;
    cl_queue_properties list[8] = {};
    size_t size = 0;
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr));
    error = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    printf("flags %lu, list %d %zu %lu %lu, ", flags, error, size, list[0], list[1]);
    printf("too small: %d, ", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, 1, &flags, nullptr));
    printf("marker without an event: %d, ", clEnqueueMarker(queue, nullptr));

    const auto referencesOf = [](cl_event event) {
      cl_uint count = 0;
      OK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, nullptr));
      return count;
    };
    const cl_event gate = clCreateUserEvent(context, nullptr);
    cl_event event;
    launch(queue, "add", buffer, gate, &event);
    printf("references %u, ", referencesOf(event));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    // The queue and the buffer each hold their last event, and let go of the one before a moment later.
    launch(queue, "add", buffer, event);
    OK(clFinish(queue));
    for (int patience = 2000; referencesOf(event) > 1 && patience; --patience) usleep(1000);
    cl_ulong startNs;
    error = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof startNs, &startNs, nullptr);
    printf("then %u, profiling %d\n", referencesOf(event), error);
  }
}

// A layer that waited for a kernel would never get past the first launch, or to the end.
void gated(long) {
  const cl_command_queue queue = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  launch(queue, "add", newBuffer(), clCreateUserEvent(context, nullptr));
  cl_event event;
  launch(queue, "scale", newBuffer(), nullptr, &event);
  OK(clWaitForEvents(1, &event));
}

// Two threads take turns, each under its own op and annotation.
void attribution(long rounds) {
  std::barrier turn(2);
  const auto work = [&](const char* kernel, uint64_t annotation) {
    const cl_command_queue queue = newQueue();
    const cl_mem buffer = newBuffer();
    warpline_push(WARPLINE_ANNOTATION_STACK, annotation, (std::string("phase of ") + kernel).c_str());
    warpline_push(WARPLINE_OP_STACK, 1, "outer op");
    for (long round = 0; round < rounds; ++round) {
      warpline_push(WARPLINE_OP_STACK, annotation + round, (kernel + std::to_string(round)).c_str());
      WarplineScope plain("a plain range");
      turn.arrive_and_wait();
      launch(queue, kernel, buffer);
      turn.arrive_and_wait();
      warpline_pop(WARPLINE_OP_STACK);
    }
    for (int pop = 0; pop < 3; ++pop) warpline_pop(WARPLINE_OP_STACK);
    warpline_pop(WARPLINE_ANNOTATION_STACK);
    launch(queue, "churn", buffer);
    OK(clFinish(queue));
  };
  std::jthread first(work, "add", 1000), second(work, "scale", 2000);
}

// Each kernel is enqueued under one mask, and runs under the other.
void switches(long) {
  const cl_command_queue queue = newQueue();
  const cl_mem buffer = newBuffer();
  for (const char* kernel : {"add", "scale"}) {
    const cl_event gate = clCreateUserEvent(context, nullptr);
    launch(queue, kernel, buffer, gate);
    (warpline_activities() & WARPLINE_KERNELS ? warpline_disable : warpline_enable)(WARPLINE_KERNELS);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
  }
}

// Prints each thread's sequence number and name.
void ownThread(long) {
  const cl_command_queue queue = newQueue();
  launch(queue, "add", newBuffer());
  OK(clFinish(queue));
  std::thread([] { warpline_name_thread("last"); }).join();
  warpline_thread thread;
  for (int index = 0; warpline_find_thread(WARPLINE_BY_INDEX, index, &thread); ++index) {
    printf("%ld %s\n", thread.sequence, thread.name);
  }
}

// Steps of a copy and three kernels, about a hundred a second.
void steps(long count) {
  const cl_command_queue queue = newQueue();
  const cl_mem buffer = newBuffer();
  const std::vector<cl_uint> data(kItems, 1);
  for (long step = 0; step < count; ++step) {
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, kBytes, data.data(), 0, nullptr, nullptr));
    for (const char* kernel : {"add", "churn", "scale"}) launch(queue, kernel, buffer);
    OK(clFinish(queue));
    if (step % 50 == 0) printf("step %ld\n", step);
    usleep(5000);
  }
}

void polled(long) {
  const cl_command_queue queue = newQueue();
  cl_event event;
  launch(queue, "add", newBuffer(), nullptr, &event);
  OK(clFlush(queue));
  for (cl_int status = CL_QUEUED; status != CL_COMPLETE; usleep(1000)) {
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  }
  _exit(0);
}

void cancelled(long) {
  const cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event event;
  launch(newQueue(), "add", newBuffer(), gate, &event);
  OK(clSetUserEventStatus(gate, -5));
  clWaitForEvents(1, &event);
}

void killed(long count) {
  steps(count);
  raise(SIGKILL);
}

}  // namespace

int main(int argc, char** argv) {
  setUp(kSource);
  return runScenario(argc, argv,
                     {{"everything", everything},
                      {"shapes", shapes},
                      {"observe", observe},
                      {"gated", gated},
                      {"attribution", attribution},
                      {"switches", switches},
                      {"own-thread", ownThread},
                      {"steps", steps},
                      {"polled", polled},
                      {"cancelled", cancelled},
                      {"killed", killed}});
}
