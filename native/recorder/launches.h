#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "adapter.h"

namespace warpline {

// For runtimes that report device work later, under correlation ids of their own: the calls by those ids.
// One call can launch a whole graph, so a call stays until newer ones push it out.
template <typename Launch>
class LaunchTable {
 public:
  void add(uint64_t runtimeId, const Launch& call) {
    const std::lock_guard lock(mutex_);
    calls_.insert_or_assign(calls_.end(), runtimeId, call);
    if (calls_.size() > kMaxCalls) calls_.erase(calls_.begin());
  }

  std::optional<Launch> find(uint64_t runtimeId) {
    const std::lock_guard lock(mutex_);
    const auto found = calls_.find(runtimeId);
    return found == calls_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  static constexpr size_t kMaxCalls = 1 << 18;

  std::mutex mutex_;
  std::map<uint64_t, Launch> calls_;
};

using Launches = LaunchTable<Call>;

}  // namespace warpline
