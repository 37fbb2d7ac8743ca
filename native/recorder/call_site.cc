// Finds the program's own code among a thread's callers, and its file and line.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

#include <cerrno>

#include "args.h"
#include "elf.h"
#include "events.h"

#ifdef HAS_LIBBACKTRACE
#include <backtrace.h>
#endif

namespace warpline {
namespace {

constexpr std::string_view kRuntimeLibraries[] = {"libwarpline", "libOpenCL", "libsycl", "libur_", "libpi_",
                                                  "libxpti",     "libstdc++", "libasan", "libtsan"};
constexpr std::string_view kRuntimeHeaders[] = {"/include/sycl/", "/CL/", "/include/c++/"};
// Their templates and inline functions, which are compiled into the program.
constexpr std::string_view kRuntimeSymbols[] = {"_ZN4sycl", "_ZNK4sycl", "_ZZN4sycl", "_ZN2cl",
                                                "_ZSt",     "_ZNSt",     "_ZNKSt"};
// The program's lambdas get inlined into these.
constexpr std::string_view kInvokers[] = {"_ZNSt6thread", "_ZNSt17_Function_handler"};

struct Site {
  bool isProgram = false;
  std::string source;
  std::string function;
};

std::string_view baseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

#ifdef HAS_LIBBACKTRACE
// libbacktrace reads the symbols of every library at its first use, which a stripped program is spared.
bool hasSymbols(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  void* bytes =
      fstat(file, &status) ? MAP_FAILED : mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) return false;
  const bool has =
      !elfSection({static_cast<char*>(bytes), static_cast<size_t>(status.st_size)}, ".symtab").empty();
  munmap(bytes, status.st_size);
  return has;
}

// It is told of inlined callers from the inside out.
int takeLine(void* found, uintptr_t, const char* file, int line, const char* function) {
  if (!file) return 0;
  Site& site = *static_cast<Site*>(found);
  site.isProgram = !isRuntimeHeader(file);
  site.source = file + (":" + std::to_string(line));
  if (function) site.function = function;
  return site.isProgram;
}

void takeSymbol(void* site, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
  if (symbol) static_cast<Site*>(site)->function = symbol;
}

void readSymbols(Site& site, uintptr_t address, const char* path) {
  if (!hasSymbols(path)) return;
  constexpr auto ignore = [](void*, const char*, int) {};
  static backtrace_state* const symbols = [&] {
    const Handle slice =
        beginSlice(WARPLINE_API_CALLS, Kind::Call, "Warpline reads debug symbols", {}, newSliceId());
    backtrace_state* state = backtrace_create_state(nullptr, true, ignore, nullptr);
    if (state) backtrace_syminfo(state, address, takeSymbol, ignore, &site);
    endRecord(slice);
    return state;
  }();
  if (!symbols) return;
  backtrace_syminfo(symbols, address, takeSymbol, ignore, &site);
  backtrace_pcinfo(symbols, address, takeLine, ignore, &site);
}
#else
void readSymbols(Site&, uintptr_t, const char*) {}
#endif

Site describe(uintptr_t address) {
  Dl_info place;
  link_map* library;
  if (!dladdr1(reinterpret_cast<void*>(address), &place, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP))
    return {};
  const std::string_view name = baseName(place.dli_fname);
  if (std::ranges::any_of(kRuntimeLibraries, [&](auto start) { return name.starts_with(start); })) return {};
  char offset[24];
  snprintf(offset, sizeof offset, "+0x%zx", address - library->l_addr);
  Site site{true, std::string(name) + offset, place.dli_sname ? place.dli_sname : ""};
  readSymbols(site, address, *library->l_name ? library->l_name : "/proc/self/exe");
  const auto isNamed = [&](auto start) { return site.function.starts_with(start); };
  if (std::ranges::any_of(kRuntimeSymbols, isNamed) && std::ranges::none_of(kInvokers, isNamed))
    site.isProgram = false;
  return site;
}

_Unwind_Reason_Code visit(_Unwind_Context* frame, void* found) {
  // Each thread has its own, so that no lock is held when another forks.
  auto& sites = currentWriter().callSites;
  const uintptr_t address = _Unwind_GetIP(frame) - 1;
  const auto [known, isNew] = sites.try_emplace(address);
  if (isNew) {
    const Site site = describe(address);
    Args args;
    if (site.isProgram) args.text("source", site.source.c_str());
    if (site.isProgram && !site.function.empty())
      args.add("function", ArgType::Text, internDemangled(site.function.c_str()));
    known->second = args;
  }
  *static_cast<std::vector<Arg>*>(found) = known->second;
  return known->second.empty() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

bool isRuntimeHeader(const char* path) {
  return std::ranges::any_of(kRuntimeHeaders, [&](auto part) { return strstr(path, part.data()); });
}

std::vector<Arg> callSite() {
  const int kept = errno;
  std::vector<Arg> args;
  _Unwind_Backtrace(visit, &args);
  errno = kept;
  return args;
}

}  // namespace warpline
