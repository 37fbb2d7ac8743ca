#include "functions.h"

#include <atomic>
#include <cstdio>
#include <type_traits>

namespace warpline::cuda {
namespace {

constexpr size_t kMaxIds = 4096;

Function* describe(std::string_view fullName) {
  const std::string_view name = fullName.substr(0, fullName.find('_', fullName.find_first_not_of('_')));
  const auto has = [&](const char* part) { return name.find(part) != name.npos; };
  const bool returnsOther = (name.starts_with("__") && !has("Launch")) || name == "cudaGetErrorString" ||
                            name == "cudaGetErrorName" || name == "cudaCreateChannelDesc";
  return new Function{std::string(name), !returnsOther, !has("Get") && !has("Query") && !has("Peek")};
}

}  // namespace

const Function* functionOf(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* fullName) {
  static std::atomic<const Function*> functions[2][kMaxIds];
  if (id >= kMaxIds || !fullName) return nullptr;
  std::atomic<const Function*>& slot = functions[domain == CUPTI_CB_DOMAIN_DRIVER_API][id];
  const Function* known = slot.load(std::memory_order_acquire);
  if (known) return known;
  const Function* described = describe(fullName);
  if (slot.compare_exchange_strong(known, described)) return described;
  delete described;
  return known;
}

const char* resultName(CUpti_CallbackDomain domain, int result) {
  static constexpr struct {
    bool isDriver;
    int value;
    const char* name;
  } kResults[] = {
#define RESULT(name) {std::is_same_v<decltype(name), CUresult>, name, #name},
#include "results.inc"
  };
  const bool isDriver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (!result) return isDriver ? "CUDA_SUCCESS" : "cudaSuccess";
  for (const auto& known : kResults) {
    if (known.isDriver == isDriver && known.value == result) return known.name;
  }
  thread_local char number[16];
  snprintf(number, sizeof number, "%d", result);
  return number;
}

}  // namespace warpline::cuda
