// Preloaded into every program, to load the adapter into one that is linked with ROCTx: its ranges can begin
// before HIP starts. The adapter itself would cost more, and its OnLoad would replace other libraries'.
#include <dlfcn.h>

#include <climits>
#include <cstdio>
#include <cstring>

extern "C" __attribute__((weak, visibility("default"))) void roctxRegisterTracerCallback();

namespace {

__attribute__((constructor)) void loadAdapter() {
  Dl_info self;
  if (!roctxRegisterTracerCallback || !dladdr(reinterpret_cast<void*>(loadAdapter), &self)) return;
  char path[PATH_MAX];
  const int folderLength = basename(self.dli_fname) - self.dli_fname;
  snprintf(path, sizeof path, "%.*slibwarpline-rocm.so", folderLength, self.dli_fname);
  void* adapter = dlopen(path, RTLD_LAZY);
  if (adapter) reinterpret_cast<bool (*)()>(dlsym(adapter, "warpline_rocm_trace_ranges"))();
}

}  // namespace
