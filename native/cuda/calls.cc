#include "calls.h"

#include "../recorder/launches.h"
#include "functions.h"

namespace warpline::cuda {
namespace {

// The call that the program itself made. The driver calls within it are not drawn, and their work is its own.
struct Outermost {
  const Function* function = nullptr;
  Call call;
};

thread_local Outermost tOutermost;

// Never destroyed, since the program's own destructors still make calls.
Launches& gLaunches = *new Launches;
std::atomic<uint32_t> gLatestActivities = 0;
std::atomic<uint64_t> gLatestId = uint64_t{1} << 32;

// CUPTI's ids wrap within hours in a program that polls, and launches are forgotten in the order of theirs.
uint64_t widen(uint32_t correlationId) {
  const uint64_t latest = gLatestId.load(std::memory_order_relaxed);
  return latest + static_cast<int32_t>(correlationId - static_cast<uint32_t>(latest));
}

void enter(const Function& function, uint32_t correlationId) {
  const uint64_t id = widen(correlationId);
  gLatestId.store(id, std::memory_order_relaxed);
  Outermost& outermost = tOutermost;
  if (!outermost.function) {
    outermost = {&function};
    beginCall(outermost.call, function.name.c_str());
    if (latestActivities() != outermost.call.activities) gLatestActivities = outermost.call.activities;
  }
  // A call that is not recorded is kept too, so that its work is known to be left out.
  if (function.mayLaunch) gLaunches.add(id, outermost.call);
}

// CUPTI starts within the program's first call, whose exit can therefore come without an entry.
void leave(const Function& function, CUpti_CallbackDomain domain, const CUpti_CallbackData& data) {
  Outermost& outermost = tOutermost;
  if (outermost.function != &function) return;
  const auto* result = function.returnsError ? static_cast<const int*>(data.functionReturnValue) : nullptr;
  endCall(outermost.call, result ? resultName(domain, *result) : nullptr);
  outermost.function = nullptr;
}

}  // namespace

void onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data) {
  const Function* function = functionOf(domain, id, data.functionName);
  if (!function) return;
  if (data.callbackSite == CUPTI_API_ENTER)
    enter(*function, data.correlationId);
  else
    leave(*function, domain, data);
}

std::optional<Call> findLaunch(uint32_t correlationId) { return gLaunches.find(widen(correlationId)); }

uint32_t latestActivities() { return gLatestActivities.load(std::memory_order_relaxed); }

}  // namespace warpline::cuda
