#include "ranges.h"

#include <mutex>
#include <unordered_map>

#include "../recorder/adapter.h"
#include "libraries.h"

namespace warpline::rocm {
namespace {

// A list needs no destructor, so it still works while a thread or the program ends.
struct PushedRange {
  Handle record;
  PushedRange* outer;
};

constinit thread_local PushedRange* tInnermost = nullptr;

struct StartedRanges {
  std::mutex mutex;
  std::unordered_map<uint64_t, Handle> byId;
};

constinit StartedRanges* gStarted = nullptr;

// One that is not recorded is listed too, so that each pop ends its own.
void push(const char* message) {
  tInnermost = new PushedRange{beginSlice(WARPLINE_ANNOTATIONS, Kind::Range, message), tInnermost};
}

void pop() {
  const std::unique_ptr<PushedRange> range(tInnermost);
  if (!range) return;
  endRecord(range->record);
  tInnermost = range->outer;
}

void start(uint64_t id, const char* message) {
  const Handle record = beginSlice(WARPLINE_ANNOTATIONS, Kind::AsyncRange, message);
  if (!record) return;
  const std::lock_guard lock(gStarted->mutex);
  gStarted->byId[id] = record;
}

void stop(uint64_t id) {
  const std::lock_guard lock(gStarted->mutex);
  if (const auto range = gStarted->byId.extract(id)) endRecord(range.mapped());
}

void onRoctx(uint32_t, uint32_t call, const void* pointer, void*) {
  const RoctxData& data = *static_cast<const RoctxData*>(pointer);
  switch (static_cast<RoctxCall>(call)) {
    case RoctxCall::Mark:
      return addInstant(WARPLINE_ANNOTATIONS, Kind::Mark, data.message);
    case RoctxCall::Push:
      return push(data.message);
    case RoctxCall::Pop:
      return pop();
    case RoctxCall::Start:
      return start(data.range, data.message);
    case RoctxCall::Stop:
      return stop(data.range);
  }
}

}  // namespace

void traceRanges() {
  gStarted = new StartedRanges;
  pthread_atfork(nullptr, nullptr, [] { gStarted = new StartedRanges; });
  gRocm.roctracer_enable_domain_callback(Domain::Roctx, onRoctx, nullptr);
}

}  // namespace warpline::rocm
