#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "dictionary.h"

namespace warpline {

// Numbers the distinct pairs of all scans of one file, so that each crosses into JavaScript once. Any thread
// may add to it. The numbers depend on which comes first, so nothing may be ordered by them.
class Lexicon {
 public:
  // The number of each of a scan's entries.
  std::vector<int32_t> add(const Dictionary& dictionary) {
    std::string text;
    std::vector<std::pair<size_t, uint32_t>> endsAndHashes(dictionary.size());
    for (size_t index = 0; index < dictionary.size(); ++index) {
      const size_t begin = text.size();
      dictionary.appendPair(text, index);
      text += ',';
      endsAndHashes[index] = {text.size(),
                              std::hash<std::string_view>()(std::string_view(text).substr(begin))};
    }
    std::vector<int32_t> numbers;
    numbers.reserve(dictionary.size());
    const std::lock_guard lock(mutex_);
    for (size_t begin = 0; const auto& [end, hash] : endsAndHashes) {
      numbers.push_back(find(std::string_view(text).substr(begin, end - begin), hash));
      begin = end;
    }
    return numbers;
  }

  // A JSON array with two strings for each pair from this one on. It stops after about a megabyte.
  std::string pairsFrom(size_t first) {
    const std::lock_guard lock(mutex_);
    const size_t begin = starts_.at(first);
    const size_t end = *std::lower_bound(starts_.begin() + first, starts_.end() - 1, begin + (1 << 20));
    return '[' + text_.substr(begin, end - begin - (end > begin)) + ']';
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    int32_t number = -1;
  };

  int32_t find(std::string_view pair, uint32_t hash) {
    size_t at = hash & (slots_.size() - 1);
    for (; slots_[at].number >= 0; at = (at + 1) & (slots_.size() - 1)) {
      const auto [knownHash, number] = slots_[at];
      if (knownHash == hash && !text_.compare(starts_[number], starts_[number + 1] - starts_[number], pair))
        return number;
    }
    const auto number = static_cast<int32_t>(starts_.size() - 1);
    slots_[at] = {hash, number};
    starts_.push_back((text_ += pair).size());
    if (2 * starts_.size() > slots_.size()) grow();
    return number;
  }

  void grow() {
    std::vector<Slot> grown(4 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.number < 0) continue;
      size_t at = slot.hash & (grown.size() - 1);
      while (grown[at].number >= 0) at = (at + 1) & (grown.size() - 1);
      grown[at] = slot;
    }
    slots_.swap(grown);
  }

  std::mutex mutex_;
  // Each pair is followed by a comma. The last start is the end.
  std::string text_;
  std::vector<size_t> starts_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(256);
};

}  // namespace warpline
