#include "decimal_time.h"

#include <algorithm>

#include "../json/byte_search.h"
#include "digits.h"

namespace warpline {
namespace {

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;
constexpr int64_t kMaxSeconds = 1'000'000'000'000'000;

std::string_view takeDigits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && isDigit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

int64_t takeSign(std::string_view& text) { return take(text, '+') || !take(text, '-') ? 1 : -1; }

// Digits, perhaps with a fraction, that fit 64 bits of nanoseconds: what nearly every trace has.
Time parsePlain(std::string_view text) {
  const char* p = text.data();
  const char* end = p + text.size();
  const char* point = std::min(end, skipDigits(p));
  if (point == p || point - p > 16) return kNoTime;
  uint64_t ns = parseDigits(p, static_cast<size_t>(point - p));
  p = point;
  if (p < end && *p++ != '.') return kNoTime;
  for (int place = 0; place < 3; ++place) {
    ns = ns * 10 + (p < end && isDigit(*p) ? static_cast<uint64_t>(*p++ - '0') : 0);
  }
  if (p < end) return kNoTime;
  return Time{static_cast<int64_t>(ns / kNanosecondsPerSecond),
              static_cast<int64_t>(ns % kNanosecondsPerSecond)};
}

}  // namespace

Time parseMicroseconds(std::string_view text) {
  if (text.empty()) return kNoTime;
  if (const Time plain = parsePlain(text)) return plain;

  const int64_t sign = takeSign(text);
  const std::string_view whole = takeDigits(text);
  const std::string_view fraction = take(text, '.') ? takeDigits(text) : std::string_view();
  int64_t exponent = 0;
  if (take(text, 'e') || take(text, 'E')) {
    const int64_t exponentSign = takeSign(text);
    const std::string_view digits = takeDigits(text);
    if (digits.empty()) return kNoTime;
    for (char c : digits) exponent = std::min<int64_t>(exponent * 10 + (c - '0'), 9999);
    exponent *= exponentSign;
  }
  if (!text.empty() || (whole.empty() && fraction.empty())) return kNoTime;

  const auto digitAt = [&](int64_t index) -> int {
    const auto i = static_cast<size_t>(index);  // a negative index becomes one past every digit
    if (i < whole.size()) return whole[i] - '0';
    return i - whole.size() < fraction.size() ? fraction[i - whole.size()] - '0' : 0;
  };
  const int64_t secondDigits = static_cast<int64_t>(whole.size()) + exponent - 6;
  int64_t seconds = 0;
  for (int64_t i = 0; i < secondDigits; ++i) {
    seconds = seconds * 10 + digitAt(i);
    if (seconds >= kMaxSeconds) return kNoTime;
  }
  int64_t nanoseconds = 0;
  for (int64_t i = secondDigits; i < secondDigits + 9; ++i) nanoseconds = nanoseconds * 10 + digitAt(i);
  nanoseconds += digitAt(secondDigits + 9) >= 5;
  return Time{sign * (seconds + nanoseconds / kNanosecondsPerSecond),
              sign * (nanoseconds % kNanosecondsPerSecond)};
}

}  // namespace warpline
