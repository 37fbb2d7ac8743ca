#include "events.h"

#include <cstdio>
#include <utility>

#include "../recorder/args.h"
#include "state.h"
#include "text.h"

namespace warpline::nvtx {
namespace {

struct Stack {
  Domain domain;
  // A range that is not recorded has a 0 here, since recording can resume before its pop.
  std::vector<Handle> records;
};

// A plain pointer, since destructors of other thread-local objects still pop.
thread_local std::vector<Stack>* tStacks;

std::vector<Handle>& stackOf(Domain domain) {
  static const pthread_key_t threadEnd = [] {
    pthread_key_t key = -1;
    pthread_key_create(&key, [](void*) { delete std::exchange(tStacks, nullptr); });
    return key;
  }();
  if (!tStacks) pthread_setspecific(threadEnd, tStacks = new std::vector<Stack>);
  for (Stack& stack : *tStacks) {
    if (stack.domain == domain) return stack.records;
  }
  tStacks->push_back({domain});
  return tStacks->back().records;
}

void addPayload(Args& args, const Event& event) {
  switch (event.payloadType) {
    case PayloadType::Uint64:
      return args.count("payload", event.payload.uint64);
    case PayloadType::Int64:
      return args.add("payload", ArgType::Int, event.payload.uint64);
    case PayloadType::Double:
      return args.real("payload", event.payload.real64);
    case PayloadType::Uint32:
      return args.count("payload", event.payload.uint32);
    case PayloadType::Int32:
      return args.add("payload", ArgType::Int, int64_t{event.payload.int32});
    case PayloadType::Float:
      return args.real("payload", event.payload.real32);
  }
}

Args argsOf(Domain domain, const Event& event) {
  Args args;
  if (domain) args.text("domain", domain);
  if (event.category) {
    if (const char* name = categoryName(domain, event.category))
      args.text("category", name);
    else
      args.count("category", event.category);
  }
  addPayload(args, event);
  if (event.colorType == ColorType::Argb) {
    char color[8];
    snprintf(color, sizeof color, "#%06x", event.color & 0xffffff);
    args.text("color", color);
  }
  return args;
}

Handle record(Kind kind, Domain domain, const Event* given) {
  if (!(activitiesNow() & WARPLINE_ANNOTATIONS)) return 0;
  const Event event = given ? *given : Event{};
  const Text message(event.messageType, event.message);
  const char* name = *message.get() ? message.get() : "(unnamed)";
  const Args args = argsOf(domain, event);
  if (kind != Kind::Mark) return beginSlice(WARPLINE_ANNOTATIONS, kind, name, args);
  addInstant(WARPLINE_ANNOTATIONS, kind, name, args);
  return 0;
}

}  // namespace

void mark(Domain domain, const Event* event) { record(Kind::Mark, domain, event); }

RangeId startRange(Domain domain, const Event* event) {
  return holdRange(record(Kind::AsyncRange, domain, event));
}

void endRange(RangeId id) { endRecord(takeRange(id)); }

int pushRange(Domain domain, const Event* event) {
  std::vector<Handle>& stack = stackOf(domain);
  stack.push_back(record(Kind::Range, domain, event));
  return stack.size() - 1;
}

int popRange(Domain domain) {
  std::vector<Handle>& stack = stackOf(domain);
  if (stack.empty()) return -1;
  endRecord(stack.back());
  stack.pop_back();
  return stack.size();
}

}  // namespace warpline::nvtx
