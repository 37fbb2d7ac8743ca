#pragma once

#include <string>

#include "../recorder/args.h"
#include "xpti.h"

namespace warpline::sycl {

extern Dispatcher gDispatcher;

// What one callback is told. It is valid only during that call.
struct Notification {
  // May be null.
  Event* event;
  const void* data;

  template <typename Data>
  const Data& as() const {
    return *static_cast<const Data*>(data);
  }

  uint64_t id() const { return event ? event->id : 0; }

  // The data, where that is a string.
  std::string_view label() const { return data ? static_cast<const char*>(data) : ""; }

  // The event's name, without the address that the runtime appends.
  std::string name() const;

  // The event's metadata: empty, or 0, if it has no such key.
  std::string_view text(std::string_view key) const;
  uint64_t number(std::string_view key) const;

  // "source" in the user's code, from the event or else the stack. "function" too, unless the event is named
  // after something else.
  Args source(bool isNamedAfterFunction = true) const;
};

// The queue that this thread last submitted to, or 0 for the host.
uint64_t currentQueue();

}  // namespace warpline::sycl
