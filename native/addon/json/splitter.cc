#include "splitter.h"

#include <algorithm>
#include <cctype>

namespace warpline {
namespace {

// Far deeper than any record. It also ends a search soon where brackets were lost.
constexpr int kMaxOpen = 24;

// How far after a damaged element the next one is looked for.
constexpr ptrdiff_t kRecoveryBytes = 64 << 10;

constexpr size_t kMaxShapes = 1 << 16;
constexpr size_t kMaxShapeBytes = 512;

// The repairs that leave no doubt about where a value ends.
constexpr uint32_t kHarmless = kBareWord | kBackslash | kControlCharacter | kNonAscii;

const char* skipSeparators(Text& text, const char* p) {
  while (!text.atEnd(p) && (static_cast<uint8_t>(*p) <= ' ' || *p == ',')) ++p;
  return p;
}

bool splitDigits(const Token& token, double* billionsAndRest) {
  const std::string_view digits = token.text;
  if (token.kind != Token::Kind::kNumber || digits.size() > 19) return false;
  uint64_t number = 0;
  for (const char digit : digits) {
    if (!isDigit(digit)) return false;
    number = 10 * number + static_cast<uint64_t>(digit - '0');
  }
  billionsAndRest[0] = static_cast<double>(number / 1'000'000'000);
  billionsAndRest[1] = static_cast<double>(number % 1'000'000'000);
  return true;
}

// The end of a damaged element, if its brackets are whole and the list goes on or ends there. Otherwise null.
const char* findBalancedEnd(Text& text, const char* begin, ptrdiff_t maxBytes) {
  int depth = 0;
  bool isInString = false;
  for (const char* p = begin; p - begin < maxBytes && depth <= kMaxOpen && !text.atEnd(p); ++p) {
    if (isInString) {
      if (*p == '\\') {
        ++p;
      } else if (*p == '"') {
        if (!std::strchr(":,]} \t\r\n", text.peek(p + 1))) return nullptr;
        isInString = false;
      }
    } else if (*p == '"') {
      isInString = true;
    } else if (*p == '{' || *p == '[') {
      ++depth;
    } else if ((*p == '}' || *p == ']') && --depth <= 0) {
      const char* next = skipSpace(p + 1);
      if (text.peek(next) == ']') return p + 1;
      return *next == ',' && text.peek(skipSpace(next + 1)) == '{' ? p + 1 : nullptr;
    }
  }
  return nullptr;
}

// The next object that has the damaged element's first key, and is neither a member nor first in a list.
const char* findLookalike(Text& text, const char* begin) {
  std::string_view key = "\"size\"";
  if (const char* quote = skipSpace(begin + 1); *begin == '{' && text.peek(quote) == '"') {
    const char* end = quote + 1;
    while (end - quote < 64 && (std::isalnum(static_cast<uint8_t>(text.peek(end))) || *end == '_')) ++end;
    if (text.peek(end) == '"' && end > quote + 1) key = {quote, end + 1};
  }
  char before = *begin;
  for (const char* p = begin + 1; p - begin < kRecoveryBytes && !text.atEnd(p); ++p) {
    if (*p == '{' && before != ':' && before != '[' && text.startsWith(skipSpace(p + 1), key)) return p;
    if (!isSpace(*p)) before = *p;
  }
  return nullptr;
}

}  // namespace

Splitter::Splitter(const SplitKeys& keys, bool isOneValue)
    : enteredList_(keys.enteredList), joinsElements_(keys.joinsElements), isOneValue_(isOneValue) {
  for (const std::string& path : keys.shape) addPick(path);
  for (size_t at = 0; at < kPickedNumbers; ++at) addPick(keys.numbers[at]).number = static_cast<int>(at);
}

Splitter::Pick& Splitter::addPick(std::string_view path) {
  for (Pick* pick = &picks_;;) {
    const std::string_view key = path.substr(0, path.find('.'));
    const auto found = std::ranges::find(pick->inner, key, &Pick::key);
    pick = found != pick->inner.end() ? &*found : &pick->inner.emplace_back(Pick{std::string(key), {}});
    if (key.size() == path.size()) return *pick;
    path.remove_prefix(key.size() + 1);
  }
}

Split Splitter::split(std::string_view bytes, bool endsFile) {
  Text text(bytes, endsFile);
  Split result;
  const char* p = text.begin();
  if (!hasBegun_ && !isOneValue_) p += std::min(bytes.find('{'), bytes.size());
  bool followsElement = false;
  while (!(result.isDone = isOneValue_ && hasBegun_ && open_.empty())) {
    text.resetStarved();
    p = skipSeparators(text, p);
    if (text.needsMore()) break;
    if ((result.isDone = text.starved() && hasBegun_ && open_.empty())) break;
    if (!open_.empty() && *p == (open_.back() == Frame::kObject ? '}' : ']')) {
      openObjects_ -= open_.back() == Frame::kObject;
      open_.pop_back();
      followsElement = false;
      ++p;
      continue;
    }
    Piece piece{};
    piece[kBegin] = static_cast<double>(p - text.begin());
    piece[kDepth] = openObjects_;
    piece[kShape] = -1;
    isSoundElement_ = false;
    const char* next = readPiece(text, p, piece);
    if (text.needsMore() && text.end() - p <= kMaxPieceBytes) break;
    if (text.needsMore()) {
      next = nullptr;
      piece[kKind] = static_cast<double>(PieceKind::kDerailment);
    }
    const bool isJoinable = joinsElements_ && isSoundElement_ && next;
    if (isJoinable && followsElement)
      result.pieces.back()[kEnd] = piece[kEnd];
    else
      result.pieces.push_back(piece);
    followsElement = isJoinable;
    if ((result.isDone = !next)) break;
    hasBegun_ = true;
    p = next;
  }
  result.next = static_cast<size_t>(p - text.begin());
  return result;
}

const char* Splitter::readPiece(Text& text, const char* p, Piece& piece) {
  const auto fail = [&](bool isCut) -> const char* {
    piece[kKind] = static_cast<double>(isCut ? PieceKind::kTruncation : PieceKind::kDerailment);
    return nullptr;
  };
  Token key;
  if (!open_.empty() && open_.back() == Frame::kObject) {
    StrictReader reader(text, p);
    if (!reader.key(key)) return fail(text.starved());
    p = reader.position();
    piece[kKeyBegin] = static_cast<double>(key.text.data() - text.begin());
    piece[kKeyEnd] = piece[kKeyBegin] + static_cast<double>(key.text.size());
    piece[kBegin] = static_cast<double>(p - text.begin());
  }
  if (text.atEnd(p)) return fail(true);
  if (open_.empty() && !isOneValue_ && *p != '{') return fail(false);

  const Frame outer = open_.empty() ? Frame::kObject : open_.back();
  if (*p == '{' ? outer == Frame::kList : *p != '[' || outer != Frame::kObject)
    return readValue(text, p, piece);
  if (open_.size() > kMaxOpen) return fail(false);
  const bool isEntered = !isOneValue_ && open_.size() == 1 && key.text == enteredList_;
  open_.push_back(*p == '{' ? Frame::kObject : isEntered ? Frame::kEnteredList : Frame::kList);
  openObjects_ += *p == '{';
  piece[kKind] = static_cast<double>(*p == '{' ? PieceKind::kObject : PieceKind::kList);
  if (!shapes_.empty()) shapes_ = decltype(shapes_)();
  return p + 1;
}

const char* Splitter::readValue(Text& text, const char* p, Piece& piece) {
  const auto endAt = [&](const char* end, PieceKind kind) {
    piece[kKind] = static_cast<double>(kind);
    piece[kEnd] = end ? static_cast<double>(end - text.begin()) : 0;
    return end;
  };
  const bool isElement = !open_.empty() && open_.back() != Frame::kObject;
  const bool isContainer = *p == '{' || *p == '[';
  const Place place = isElement ? Place::kElement : Place::kMember;
  shape_.clear();
  foundNumbers_ = 0;
  StrictReader strict(text, p);
  if (*p == '{' ? readPicks(strict, picks_, piece) : strict.skip(place)) {
    // A number may go on in the next window.
    if (!isContainer && text.atEnd(strict.position())) return endAt(nullptr, PieceKind::kTruncation);
    if (foundNumbers_ == (1u << kPickedNumbers) - 1) piece[kShape] = numberShape();
    isSoundElement_ = isElement;
    return endAt(strict.position(), PieceKind::kValue);
  }
  const bool isCut = text.starved();
  if (text.needsMore()) return nullptr;

  ForgivingReader forgiving(text, p);
  if (forgiving.skip(place) && forgiving.position() > p && !isCut &&
      !(isContainer && forgiving.repairs() & ~kHarmless)) {
    return endAt(forgiving.position(), PieceKind::kValue);
  }
  const char* lookalike = isElement ? findLookalike(text, p) : nullptr;
  const char* balanced =
      isElement ? findBalancedEnd(text, p, lookalike ? lookalike - p : kMaxPieceBytes) : nullptr;
  const char* next = balanced ? balanced : lookalike;
  return endAt(next, next    ? PieceKind::kDamagedValue
                     : isCut ? PieceKind::kTruncation
                             : PieceKind::kDerailment);
}

bool Splitter::readPicks(StrictReader& reader, const Pick& picks, Piece& piece) {
  return reader.object([&](const Token& key) {
    const auto pick = std::ranges::find(picks.inner, key.text, &Pick::key);
    if (pick == picks.inner.end()) return reader.skip();
    // Control characters keep the members of a shape apart, since no string or number has any.
    const auto mark = static_cast<char>(pick - picks.inner.begin());
    if (!pick->inner.empty() && *reader.position() == '{') {
      shape_ += mark;
      const bool isWhole = readPicks(reader, *pick, piece);
      shape_ += '}';
      return isWhole;
    }
    Token value;
    if (!reader.value(value)) return false;
    if (pick->number < 0) {
      (shape_ += mark) += value.text;
    } else if (splitDigits(value, &piece[kFirstNumber + 2 * static_cast<size_t>(pick->number)])) {
      foundNumbers_ |= 1u << pick->number;
    }
    return true;
  });
}

int32_t Splitter::numberShape() {
  if (const auto found = shapes_.find(shape_); found != shapes_.end()) return found->second;
  if (shapes_.size() == kMaxShapes || shape_.size() > kMaxShapeBytes) return -1;
  return shapes_.emplace(shape_, static_cast<int32_t>(shapes_.size())).first->second;
}

}  // namespace warpline
