#pragma once

#include <string>

#include "abi.h"

namespace warpline::nvtx {

// Any of NVTX's forms of a string, as UTF-8 whatever the program's locale. One that is missing is empty.
class Text {
 public:
  explicit Text(const char* narrow) : borrowed_(narrow) {}
  explicit Text(const wchar_t* wide) { encode(wide); }
  Text(MessageType type, Message message) {
    if (type == MessageType::Narrow) borrowed_ = message.narrow;
    if (type == MessageType::Registered) borrowed_ = message.registered;
    if (type == MessageType::Wide) encode(message.wide);
  }

  const char* get() const { return borrowed_ ? borrowed_ : encoded_.c_str(); }

 private:
  void encode(const wchar_t* wide) {
    for (; wide && *wide; ++wide) {
      uint32_t point = *wide;
      if (point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) point = 0xfffd;
      int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
      constexpr uint8_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
      encoded_ += kLeads[following] | point >> 6 * following;
      while (following--) encoded_ += 0x80 | (point >> 6 * following & 0x3f);
    }
  }

  const char* borrowed_ = nullptr;
  std::string encoded_;
};

}  // namespace warpline::nvtx
