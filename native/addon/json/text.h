#pragma once

#include <string_view>

namespace warpline {

// A window on a file, followed by kPadding zero bytes.
//
// Whatever looks at the end of the window marks it starved, because the bytes after it could change the
// answer. Such answers are thrown away unless the file ends here too, so results never depend on where
// windows end.
class Text {
 public:
  Text(std::string_view bytes, bool endsFile)
      : begin_(bytes.data()), end_(bytes.data() + bytes.size()), endsFile_(endsFile) {}

  const char* begin() const { return begin_; }
  const char* end() const { return end_; }

  bool atEnd(const char* p) {
    if (p < end_) return false;
    starved_ = true;
    return true;
  }

  char peek(const char* p) { return atEnd(p) ? '\0' : *p; }

  bool startsWith(const char* p, std::string_view prefix) {
    for (char c : prefix) {
      if (peek(p++) != c) return false;
    }
    return true;
  }

  bool starved() const { return starved_; }
  bool needsMore() const { return starved_ && !endsFile_; }
  void resetStarved() { starved_ = false; }

 private:
  const char* begin_;
  const char* end_;
  bool endsFile_;
  bool starved_ = false;
};

}  // namespace warpline
