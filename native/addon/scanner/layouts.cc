#include "layouts.h"

namespace warpline {
namespace {

// Trying more alternatives than this costs more than reading the event in full.
constexpr int kMaxSiblings = 8;
constexpr size_t kMaxValues = 128;

struct Value {
  const char* begin;
  const char* end;
  Token Event::*member;
};

// A strict reader that notes where each value was, and which member of the event it went to.
class Witness : public StrictReader {
 public:
  using StrictReader::StrictReader;

  std::vector<Value> values;

  bool member(Event& event, Token Event::*member) {
    const char* begin = position();
    const bool whole = StrictReader::member(event, member);
    values.push_back({begin, position(), member});
    return whole;
  }
};

}  // namespace

void Layouts::learn(Text& text, const char* p, const LinkKeys& keys) {
  if (!lessonsLeft_) return;
  --lessonsLeft_;
  Witness witness(text, p);
  Event event;
  // What a literal cannot express is left to the full reader: keys to check for UTF-8, and the kind of an
  // id2.
  if (!readEvent(witness, keys, event) || witness.repairs() || event.idIsLocal || event.empty) return;
  if (witness.values.size() > kMaxValues) return;

  const auto stepTo = [&](const char* end, Then then, Token Event::*member) {
    Step step;
    step.literal = {p, end};
    step.member = member;
    step.argsOffset =
        event.args && event.args > p && event.args < end ? static_cast<uint32_t>(event.args - p) : 0;
    step.then = then;
    return step;
  };
  int32_t parent = 0;
  for (const Value& value : witness.values) {
    if (!add(parent,
             stepTo(value.begin, *value.begin == '{' ? Then::kObjectValue : Then::kValue, value.member)))
      return;
    p = value.end;
  }
  add(parent, stepTo(witness.position(), Then::kEnd, nullptr));
}

// Moves `parent` to its child that equals `step`, which is added if there is room.
bool Layouts::add(int32_t& parent, const Step& step) {
  int32_t* link = &steps_[parent].firstChild;
  for (int siblings = 0; *link; link = &steps_[*link].nextSibling) {
    const Step& known = steps_[*link];
    if (known.literal == step.literal && known.then == step.then && known.argsOffset == step.argsOffset) {
      parent = *link;
      return true;
    }
    if (++siblings == kMaxSiblings) return false;
  }
  parent = *link = static_cast<int32_t>(steps_.size());
  steps_.push_back(step);
  return true;
}

}  // namespace warpline
