// What the XPTI dispatcher sees: it announces each stream, and is told which notifications are wanted.
#include <dlfcn.h>

#include <cerrno>
#include <cstdio>

#include "graph.h"
#include "memory.h"
#include "queues.h"
#include "scopes.h"
#include "usm.h"

namespace warpline::sycl {
namespace {

template <void (*handle)(const Notification&)>
void notify(uint16_t, Event*, Event* event, uint64_t, const void* data) {
  const int kept = errno;
  handle({event, data});
  errno = kept;
}

struct Subscription {
  std::string_view stream;
  Point point;
  // Any of these needs it.
  uint32_t activities;
  Callback callback;
};

constexpr std::string_view kGraph = "sycl";
constexpr std::string_view kBuffers = "sycl.experimental.buffer";
constexpr std::string_view kImages = "sycl.experimental.image";
constexpr std::string_view kAllocations = "sycl.experimental.mem_alloc";

constexpr uint32_t kCalls = WARPLINE_API_CALLS;
constexpr uint32_t kGroups = WARPLINE_CORRELATION;
constexpr uint32_t kMemory = WARPLINE_MEMORY_OBJECTS;

// Nodes also tell a queue's device type, and tasks which backend memory is whose.
constexpr Subscription kSubscriptions[] = {
    {kGraph, Point::QueueCreate, kCalls, notify<createQueue>},
    {kGraph, Point::QueueDestroy, kCalls, notify<destroyQueue>},
    {kGraph, Point::WaitBegin, kCalls, notify<beginWait>},
    {kGraph, Point::WaitEnd, kCalls, notify<endScope>},
    {kGraph, Point::BarrierBegin, kCalls, notify<beginBarrier>},
    {kGraph, Point::BarrierEnd, kCalls, notify<endScope>},
    {kGraph, Point::NodeCreate, kCalls | kGroups | kMemory, notify<createNode>},
    {kGraph, Point::EdgeCreate, kGroups, notify<createEdge>},
    {kGraph, Point::TaskBegin, kCalls | kGroups | kMemory, notify<beginTask>},
    {kGraph, Point::TaskEnd, kCalls | kGroups | kMemory, notify<endScope>},
    {kGraph, Point::Diagnostics, kCalls | kGroups | kMemory, notify<abandonScopes>},
    {kBuffers, Point::Construct, kMemory, notify<constructBuffer>},
    {kBuffers, Point::Destruct, kMemory, notify<destructBuffer>},
    {kBuffers, Point::Accessor, kMemory, notify<accessBuffer>},
    {kBuffers, Point::Associate, kMemory, notify<associate>},
    {kBuffers, Point::Release, kMemory, notify<release>},
    {kImages, Point::Construct, kMemory, notify<constructImage>},
    {kImages, Point::Destruct, kMemory, notify<destructImage>},
    {kImages, Point::Accessor, kMemory, notify<accessImage>},
    {kAllocations, Point::AllocBegin, kMemory, notify<beginAllocation>},
    {kAllocations, Point::AllocEnd, kMemory, notify<endAllocation>},
    {kAllocations, Point::FreeBegin, kMemory, notify<freeAllocation>},
};

// The library stays open, so that its functions outlast every notification.
bool findDispatcher(const void* caller) {
  Dl_info place;
  void* library = dladdr(caller, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    return function = reinterpret_cast<Function>(dlsym(library, name));
  };
  // No version is announced reliably. A dispatcher with tracepoint objects has today's numbers, and gives
  // each visit to a line its own event.
  const bool isUsable = library && dlsym(library, "xptiCreateTracepoint") &&
                        find(gDispatcher.registerStream, "xptiRegisterStream") &&
                        find(gDispatcher.registerCallback, "xptiRegisterCallback") &&
                        find(gDispatcher.queryPayload, "xptiQueryPayload") &&
                        find(gDispatcher.queryMetadata, "xptiQueryMetadata") &&
                        find(gDispatcher.lookupString, "xptiLookupString") &&
                        find(gDispatcher.lookupObject, "xptiLookupObject") &&
                        find(gDispatcher.getStashedTuple, "xptiGetStashedTuple");
  if (!isUsable)
    fputs("warpline: SYCL is not recorded, since its runtime is too old. Use DPC++ 2025.1 or later\n",
          stderr);
  return isUsable;
}

void subscribe(const char* stream, const void* caller) {
  if (!stream || !std::string_view(stream).starts_with(kGraph) || !isRecorded()) return;
  // One choice for all streams, which depend on each other.
  static const uint32_t activities = activitiesChosen() & (kCalls | kGroups | kMemory);
  static const bool isReady = activities && findDispatcher(caller);
  for (const Subscription& one : kSubscriptions) {
    if (!isReady || one.stream != stream || !(one.activities & activities)) continue;
    gDispatcher.registerCallback(gDispatcher.registerStream(stream), static_cast<uint16_t>(one.point),
                                 one.callback);
  }
}

}  // namespace
}  // namespace warpline::sycl

#define EXPORT extern "C" __attribute__((visibility("default"))) void

EXPORT xptiTraceInit(unsigned, unsigned, const char*, const char* stream) {
  warpline::sycl::subscribe(stream, __builtin_return_address(0));
}

// The dispatcher refuses a subscriber without it.
EXPORT xptiTraceFinish(const char*) {}
