#pragma once

#include <bit>

#include "adapter.h"

namespace warpline {

// The args of a record that an adapter is putting together.
class Args : public std::vector<Arg> {
 public:
  void add(const char* key, ArgType type, uint64_t value) { push_back({intern(key), type, false, value}); }
  void count(const char* key, uint64_t value) { add(key, ArgType::Unsigned, value); }
  void real(const char* key, double value) { add(key, ArgType::Real, std::bit_cast<uint64_t>(value)); }
  void text(const char* key, const char* value) { add(key, ArgType::Text, intern(value)); }
  void address(const char* key, const void* value) {
    add(key, ArgType::Address, reinterpret_cast<uintptr_t>(value));
  }

  template <typename Value>
  void list(const char* key, ArgType type, std::span<const Value> values) {
    for (const Value value : values) push_back({intern(key), type, true, static_cast<uint64_t>(value)});
  }

  void append(std::span<const Arg> more) { insert(end(), more.begin(), more.end()); }

  // The op and the annotation that device work inherits from its call.
  void inherit(const Call& call) { append({call.attribution, call.attributionCount}); }
};

}  // namespace warpline
