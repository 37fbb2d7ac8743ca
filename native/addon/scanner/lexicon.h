#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "dictionary.h"

namespace warpline {

// Numbers the distinct pairs of all scans of one file, so that each crosses into JavaScript once. Any thread
// may add to it. The numbers depend on which comes first, so nothing may be ordered by them.
class Lexicon {
 public:
  // The number of each of a scan's entries.
  std::vector<int32_t> add(const Dictionary& dictionary) {
    std::vector<std::string> pairs(dictionary.size());
    for (size_t index = 0; index < pairs.size(); ++index) dictionary.appendPair(pairs[index], index);
    std::vector<int32_t> numbers;
    numbers.reserve(pairs.size());
    const std::lock_guard lock(mutex_);
    for (std::string& pair : pairs) {
      auto known = numbers_.find(pair);
      if (known == numbers_.end()) {
        const auto number = static_cast<int32_t>(pairs_.size());
        known = numbers_.emplace(pairs_.emplace_back(std::move(pair)), number).first;
      }
      numbers.push_back(known->second);
    }
    return numbers;
  }

  // Two JSON strings with a comma between.
  const std::string& pair(size_t number) {
    const std::lock_guard lock(mutex_);
    return pairs_.at(number);
  }

 private:
  std::mutex mutex_;
  std::deque<std::string> pairs_;
  std::unordered_map<std::string_view, int32_t> numbers_;
};

}  // namespace warpline
