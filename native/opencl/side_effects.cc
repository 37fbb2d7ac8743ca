#include "side_effects.h"

#include <cstdint>
#include <cstring>
#include <unordered_set>
#include <vector>

namespace warpline::opencl {

// A source would mislead, with its comments and macros. Every binary of PoCL's has names like _printf_buffer.
bool callsPrintf(const std::string& binary) {
  for (size_t at = 0; (at = binary.find("printf", at)) != binary.npos;) {
    at += strlen("printf");
    if (binary[at] != '_' || !islower(static_cast<unsigned char>(binary[at + 1]))) return true;
  }
  return false;
}

// Decorations come before the variables that they are for.
bool mayWriteGlobals(std::string_view il) {
  constexpr uint32_t kMagic = 0x07230203, kHeaderWords = 5, kOpVariable = 59, kOpDecorate = 71;
  constexpr uint32_t kCrossWorkgroup = 5, kConstant = 22;
  std::vector<uint32_t> words(il.size() / sizeof(uint32_t));
  il.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  if (words.empty() || words[0] != kMagic) return true;
  std::unordered_set<uint32_t> constants;
  for (size_t at = kHeaderWords, count; at < words.size(); at += count) {
    const uint32_t* instruction = &words[at];
    const uint32_t operation = instruction[0] & 0xffff;
    count = instruction[0] >> 16;
    if (!count || at + count > words.size()) return true;
    if (operation == kOpDecorate && count > 2 && instruction[2] == kConstant)
      constants.insert(instruction[1]);
    if (operation == kOpVariable && count > 3 && instruction[3] == kCrossWorkgroup &&
        !constants.contains(instruction[2]))
      return true;
  }
  return false;
}

}  // namespace warpline::opencl
