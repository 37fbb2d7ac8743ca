// The ways into the adapter. HSA, which HIP starts in its first call, loads the libraries of HSA_TOOLS_LIB.
#include <dlfcn.h>

#include "calls.h"
#include "collector.h"
#include "libraries.h"
#include "ranges.h"

using namespace warpline;
using namespace warpline::rocm;

#pragma GCC visibility push(default)
extern "C" {

// ROCTx needs no HSA, so preload/ calls this before main.
bool warpline_rocm_trace_ranges() {
  static bool isTracing = false;
  if (!isTracing && isRecorded() && loadLibraries()) {
    isTracing = true;
    traceRanges();
  }
  // A library that was not found is no error of the program's.
  dlerror();
  return isTracing;
}

// It is called again each time that HSA is restarted, and never by two threads at once.
bool OnLoad(void* /*table*/, uint64_t /*version*/, uint64_t /*failedCount*/, const char* const* /*failed*/) {
  static bool isTracing = false;
  if (!isTracing && warpline_rocm_trace_ranges() && openPool()) {
    isTracing = true;
    traceCalls();
  }
  setRuntimeOpen(isTracing);
  return isTracing;
}

void OnUnload() { setRuntimeOpen(false); }
}
#pragma GCC visibility pop
