#include "definitions.h"

namespace warpline {

constexpr size_t kMaxNameBytes = 64 << 10;

const Name* Definitions::name(std::string_view whole) {
  const std::string_view text = whole.substr(0, kMaxNameBytes);
  const std::lock_guard lock(mutex_);
  if (const auto known = names_.find(text); known != names_.end()) return &*known;

  const uint16_t cells = (text.size() + sizeof(Arg) - 1) / sizeof(Arg);
  if (!writer_.fits(cells) && !writer_.grow(spool_, BlockKind::Definitions, 0, cells)) return nullptr;
  const NameId id = ++spool_.header().lastName;
  writer_.append({.kind = Kind::Name, .cells = cells, .id = id, .detail = static_cast<uint32_t>(text.size())},
                 std::as_bytes(std::span(text)));
  return &*names_.emplace(text, id).first;
}

Record* Definitions::add(Record head, std::span<const Arg> args) {
  head.cells = args.size();
  const std::lock_guard lock(mutex_);
  if (!areNamed(args)) return nullptr;
  if (!writer_.fits(head.cells) && !writer_.grow(spool_, BlockKind::Definitions, 0, head.cells))
    return nullptr;
  return writer_.append(head, std::as_bytes(args));
}

// A child keeps the names, whose ids hold for the whole recording, but the block stays its parent's.
void Definitions::unlockAfterFork(bool isChild) {
  if (isChild) writer_ = {};
  mutex_.unlock();
}

}  // namespace warpline
