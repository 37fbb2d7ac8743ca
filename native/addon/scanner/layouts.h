#pragma once

#include <vector>

#include "event.h"

namespace warpline {

// A profiler prints all its events from a few format strings, so the text between two values is nearly always
// text that was seen before. This learns those stretches from events that were read in full. Later events are
// then matched against them and only their values are read, which takes half the time.
class Layouts {
 public:
  // Reads the event at `p` if it is strict JSON in a known layout. The result is what readEvent would give.
  [[gnu::flatten]] Reading read(Text& text, const char* p, Event& event) const {
    StrictReader reader(text, p, /*depth=*/2);  // as inside args
    Token ignored;
    for (int32_t index = steps_[0].firstChild; index;) {
      const Step& step = steps_[index];
      const char* at = reader.position();
      if (!step.matches(at, text.end())) {
        index = step.nextSibling;
        continue;
      }
      if (step.argsOffset) event.args = at + step.argsOffset;
      reader.pass(step.literal.size());
      if (step.then == Then::kEnd) {
        event.empty = false;
        return {reader.position(), reader.repairs(), false};
      }
      if (!reader.value(step.member ? event.*step.member : ignored)) break;
      index = step.firstChild;
    }
    return {nullptr, 0, false};
  }

  // Learns from a strict event that `read` did not know.
  void learn(Text& text, const char* p, const LinkKeys& keys);

 private:
  enum class Then : uint8_t { kValue, kObjectValue, kEnd };

  // Some literal text, and the value after it. Steps form a tree, since layouts start alike.
  struct Step {
    std::string_view literal;
    Token Event::*member = nullptr;
    int32_t firstChild = 0;
    int32_t nextSibling = 0;
    uint32_t argsOffset = 0;  // where in the literal the args object opens, if it does
    Then then = Then::kEnd;

    bool matches(const char* at, const char* end) const {
      if (static_cast<size_t>(end - at) < literal.size() || !sameBytes(at, literal.data(), literal.size()))
        return false;
      const char next = at[literal.size()];
      return then == Then::kEnd || (next > ' ' && (next == '{') == (then == Then::kObjectValue));
    }
  };

  bool add(int32_t& parent, const Step& step);

  std::vector<Step> steps_ = std::vector<Step>(1);
  int lessonsLeft_ = 256;
};

}  // namespace warpline
