#include "libraries.h"

#include <dlfcn.h>

#include <climits>
#include <cstdlib>

#include "../recorder/loaded_library.h"

namespace warpline::rocm {

constinit Libraries gRocm{};

namespace {

// HIP and roctracer share a structure whose size changes between releases, and a pair that disagrees would
// crash the program. So only the copy that the program has, or the one installed with its HIP, will do.
void* openCompanion(const std::string& name, const std::string& hip) {
  if (const std::string loaded = findLoaded(name); !loaded.empty()) return dlopen(loaded.c_str(), RTLD_LAZY);
  char resolved[PATH_MAX];
  const std::string path = realpath(hip.c_str(), resolved) ? resolved : hip;
  const std::string beside = path.substr(0, path.rfind('/') + 1) + name;
  void* library = dlopen((beside + '.' + std::to_string(kMajorVersion)).c_str(), RTLD_LAZY);
  return library ? library : dlopen(beside.c_str(), RTLD_LAZY);
}

bool findFunctions(void* hip, void* roctracer) {
  void* library = hip;
#define FIND(name, ...) \
  if (!(gRocm.name = reinterpret_cast<decltype(gRocm.name)>(dlsym(library, #name)))) return false;
  WARPLINE_HIP_FUNCTIONS(FIND)
  library = roctracer;
  WARPLINE_ROCTRACER_FUNCTIONS(FIND)
#undef FIND
  return true;
}

}  // namespace

bool loadLibraries() {
  const std::string hipPath = findLoaded("libamdhip64.so");
  void* hip = hipPath.empty() ? nullptr : dlopen(hipPath.c_str(), RTLD_LAZY);
  // roctracer would abort the program for want of it.
  if (!hip || !dlsym(hip, "hipRegisterTracerCallback")) return false;
  void* roctracer = openCompanion("libroctracer64.so", hipPath);
  if (!roctracer || !findFunctions(hip, roctracer) || gRocm.roctracer_version_major() != kMajorVersion)
    return false;
  // roctracer looks for ROCTx only once, and a program that loads it later gets this copy.
  openCompanion("libroctx64.so", hipPath);
  return true;
}

}  // namespace warpline::rocm
