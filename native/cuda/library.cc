#include "library.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <cstring>

#include "../recorder/loaded_library.h"

namespace warpline::cuda {

Cupti gCupti;

namespace {

// Each ends with a slash, but for the empty one that stands for the loader's own search.
std::vector<std::string> cuptiFolders() {
  std::vector<std::string> folders;
  if (const std::string runtime = findLoaded("libcudart.so"); !runtime.empty()) {
    const std::string folder = runtime.substr(0, runtime.rfind('/') + 1);
    // Where toolkits and Python's wheels have it.
    folders = {folder, folder + "../extras/CUPTI/lib64/", folder + "../../cuda_cupti/lib/"};
  }
  folders.emplace_back();
  const char* toolkits = getenv("WARPLINE_CUPTI_FOLDERS");
  for (const char* rest = toolkits ? toolkits : ""; *rest; rest += *rest == ':') {
    const size_t length = strcspn(rest, ":");
    if (length) folders.push_back(std::string(rest, length) + '/');
    rest += length;
  }
  return folders;
}

// The 13 of libcupti.so.13, whatever the file is called, or 0.
int sonameMajor(void* library) {
  link_map* map;
  if (dlinfo(library, RTLD_DI_LINKMAP, &map)) return 0;
  uintptr_t strings = 0, offset = 0;
  for (const ElfW(Dyn)* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    if (entry->d_tag == DT_SONAME) offset = entry->d_un.d_val;
  }
  // The loader relocates this entry only where the section can be written.
  if (strings < map->l_addr) strings += map->l_addr;
  const char* suffix = strstr(reinterpret_cast<const char*>(strings + offset), ".so.");
  return suffix ? atoi(suffix + strlen(".so.")) : 0;
}

// 0 without a driver. This one function of the driver's works before cuInit has finished.
int driverMajor() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const auto getVersion =
      reinterpret_cast<decltype(&cuDriverGetVersion)>(driver ? dlsym(driver, "cuDriverGetVersion") : nullptr);
  int version = 0;
  return getVersion && !getVersion(&version) ? version / 1000 : 0;
}

}  // namespace

std::vector<std::string> cuptiCandidates() {
  // A wheel that bundles a library puts a hash after its name.
  for (const char* name : {"libcupti.so", "libcupti-"}) {
    if (const std::string loaded = findLoaded(name); !loaded.empty()) return {loaded};
  }
  std::vector<std::string> candidates;
  for (const std::string& folder : cuptiFolders()) {
    for (const char* name : {"libcupti.so.13", "libcupti.so.12", "libcupti.so.11.8"})
      candidates.push_back(folder + name);
  }
  return candidates;
}

std::string bindCupti(void* library) {
  // Asking is no way to find out: any call to the CUPTI of CUDA 13.2 overflows the stack if it cannot start.
  if (const int major = sonameMajor(library); major > driverMajor())
    return "needs a driver for CUDA " + std::to_string(major);
  const auto getVersion = reinterpret_cast<decltype(&cuptiGetVersion)>(dlsym(library, "cuptiGetVersion"));
  uint32_t version = 0;
  if (!getVersion || getVersion(&version) || !isKnown(version))
    return "has API version " + std::to_string(version) + ", and only those of CUDA 11.8 to 13 are known";
#define BIND(name)                                                              \
  gCupti.name = reinterpret_cast<decltype(gCupti.name)>(dlsym(library, #name)); \
  if (!gCupti.name) return "lacks " #name;
  CUPTI_FUNCTIONS(BIND)
  return "";
}

const char* nameOf(CUptiResult result) {
  const char* name = nullptr;
  return gCupti.cuptiGetResultString(result, &name) || !name ? "an unknown error" : name;
}

}  // namespace warpline::cuda
