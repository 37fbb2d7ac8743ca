// What the CUDA driver sees. It loads this library within cuInit, before any work can be launched.
#include <dlfcn.h>

#include <cstdio>

#include "calls.h"
#include "collector.h"
#include "library.h"

namespace warpline::cuda {
namespace {

// Older headers lack this domain, which a newer CUPTI may have all the same.
constexpr auto kStateDomain = static_cast<CUpti_CallbackDomain>(6);
constexpr CUpti_CallbackId kFatalError = 1;
#if CUPTI_API_VERSION >= 22
static_assert(kStateDomain == CUPTI_CB_DOMAIN_STATE && kFatalError == CUPTI_CBID_STATE_FATAL_ERROR);
#endif

void CUPTIAPI onCallback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* pointer) {
  if (domain == kStateDomain) {
    if (id != kFatalError) return;
    stopFlushing();
    fputs("warpline: CUDA is no longer recorded: CUPTI shut down after an error.\n", stderr);
  } else if (isProgramThread()) {
    const auto& data = *static_cast<const CUpti_CallbackData*>(pointer);
    // NVIDIA's sample tracer flushes before a reset destroys the contexts.
    const bool isReset =
        domain == CUPTI_CB_DOMAIN_RUNTIME_API && id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020;
    if (isReset && data.callbackSite == CUPTI_API_ENTER) gCupti.cuptiActivityFlushAll(0);
    onCall(domain, id, data);
  }
}

// Each of these two says why it failed, or nothing.
std::string startWith(CUpti_SubscriberHandle subscriber) {
  if (const CUptiResult error = startCollecting()) {
    gCupti.cuptiUnsubscribe(subscriber);
    return std::string("CUPTI answered ") + nameOf(error);
  }
  for (const auto domain : {kStateDomain, CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API})
    gCupti.cuptiEnableDomain(1, subscriber, domain);
  return "";
}

// Subscribing comes first, since that is how CUPTI's clients keep out of each other's way.
std::string start() {
  std::string firstFailure;
  for (const std::string& path : cuptiCandidates()) {
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!library) continue;
    std::string failure = bindCupti(library);
    if (failure.empty()) {
      CUpti_SubscriberHandle subscriber;
      const CUptiResult error = gCupti.cuptiSubscribe(&subscriber, onCallback, nullptr);
      if (!error) return startWith(subscriber);
      if (error == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return "another profiler is using CUPTI";
      failure = std::string("answered ") + nameOf(error);
    }
    if (firstFailure.empty()) firstFailure = path + ' ' + failure;
  }
  return firstFailure.empty() ? "there is no libcupti. Put its folder on LD_LIBRARY_PATH" : firstFailure;
}

}  // namespace

// It reports success whatever happens, so that CUDA starts as it would have.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  static std::atomic_flag hasRun;
  if (hasRun.test_and_set() || !isRecorded()) return 1;
  if (const std::string failure = start(); !failure.empty())
    fprintf(stderr, "warpline: CUDA is not recorded: %s.\n", failure.c_str());
  return 1;
}

}  // namespace warpline::cuda
