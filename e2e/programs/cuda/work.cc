// A CUDA program for the stand-in driver.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <sys/wait.h>
#include <warpline.h>

#include "../scenarios.h"
#include "stand_in.h"

namespace {

const auto kStream = reinterpret_cast<cudaStream_t>(13);

cudaError_t launch(const char* name, cudaStream_t stream = nullptr) {
  return cudaLaunchKernel(name, {4, 2, 1}, {64, 1, 1}, nullptr, 1024, stream);
}

void everything(long) {
  cuInit(0);
  cudaMemcpyAsync(nullptr, nullptr, 4000, cudaMemcpyHostToDevice);
  cudaMemsetAsync(nullptr, 255, 64);
  nvtxRangePushA("step");
  warpline_push(WARPLINE_OP_STACK, 11, "the op");
  launch("_Z5scaleIfEvPT_i");
  warpline_pop(WARPLINE_OP_STACK);
  nvtxRangePop();
  cudaStreamWaitEvent(kStream, nullptr);
  static char name[] = "triton_add";
  cuLaunchKernel(reinterpret_cast<CUfunction>(name), 1, 1, 1, 1, 1, 1, 0, kStream, nullptr, nullptr);
  const char* nodes[] = {"first", "second", "third", nullptr};
  cudaGraphLaunch(reinterpret_cast<cudaGraphExec_t>(nodes), kStream);
  cudaMemcpyAsync(nullptr, nullptr, 8, cudaMemcpyDeviceToHost, kStream);
  cudaEventQuery(nullptr);
  cudaStreamSynchronize(kStream);
  cudaSetDevice(1);
  cudaDeviceSynchronize();
  cudaMemcpyPeerAsync(nullptr, 0, nullptr, 1, 16);
  cudaGetErrorString(launch(nullptr));
  cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  cudaDeviceReset();
  puts("done");
}

// All is delivered while it is paused, by the flush at the exit.
void interrupted(long) {
  cuInit(0);
  launch("endless");
  launch("dropped");
  launch("before");
  warpline_pause();
  launch("paused");
  warpline_resume();
  if (!fork()) exit(launch("in child"));
  int status;
  CHECK(wait(&status) > 0 && !status);
  launch("after");
  warpline_pause();
}

void threads(long count) {
  cuInit(0);
  static const long each = count;
  const auto run = [](void* stream) -> void* {
    for (long i = 0; i < each; ++i) launch("task", static_cast<cudaStream_t>(stream));
    return nullptr;
  };
  pthread_t workers[4];
  for (uintptr_t i = 0; i < 4; ++i)
    pthread_create(&workers[i], nullptr, run, reinterpret_cast<void*>(20 + i));
  for (const pthread_t worker : workers) pthread_join(worker, nullptr);
}

// More calls than are remembered, across the wrap of their ids, and then as many getters. The unfinished
// kernel holds the records back until the exit.
void crowded(long count) {
  cuInit(0);
  launch("endless");
  for (long i = 0; i < count; ++i) cudaSetDevice(0);
  warpline_push(WARPLINE_OP_STACK, 1, "late op");
  launch("late");
  warpline_pop(WARPLINE_OP_STACK);
  for (long i = 0; i < count; ++i) cudaGetErrorString(cudaSuccess);
}

void waiting(long) {
  cuInit(0);
  launch("live");
  pause();
}

// Loads CUPTI and subscribes as a profiler in the program would, before CUDA starts or after.
void profiled(long isFirst) {
  void* cupti = dlopen(getenv("OWN_CUPTI"), RTLD_NOW);
  CHECK(cupti);
  if (!isFirst) cuInit(0);
  const auto subscribe = reinterpret_cast<decltype(&cuptiSubscribe)>(dlsym(cupti, "cuptiSubscribe"));
  CUpti_SubscriberHandle handle;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  fprintf(stderr, "subscribed: %s\n", subscribe(&handle, ignore, nullptr) ? "no" : "yes");
  if (isFirst) cuInit(0);
  launch("kernel");
}

void failing(long) {
  cuInit(0);
  const CUpti_StateData state{};
  gStandInTool.call(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &state);
}

}  // namespace

int main(int argc, char** argv) {
  return runScenario(argc, argv,
                     {{"everything", everything},
                      {"interrupted", interrupted},
                      {"threads", threads},
                      {"crowded", crowded},
                      {"waiting", waiting},
                      {"profiled", profiled},
                      {"failing", failing}});
}
