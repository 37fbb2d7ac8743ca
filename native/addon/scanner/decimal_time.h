#pragma once

#include <cstdint>
#include <string_view>

namespace warpline {

// Both parts have the same sign. Two parts, because nanoseconds since 1970 do not fit a double.
struct Time {
  int64_t seconds;
  int64_t nanoseconds;

  explicit operator bool() const { return nanoseconds != INT64_MAX; }
};

// Not an optional, which would be passed through memory.
constexpr Time kNoTime = {0, INT64_MAX};

// Turns decimal microseconds into whole nanoseconds, digit by digit. Halves round away from zero.
// `text` lies in a padded text. Gives kNoTime for text that is no number, or is 10^15 seconds or more.
Time parseMicroseconds(std::string_view text);

}  // namespace warpline
