#include "side_effects.h"

#include <cstdint>
#include <cstring>
#include <optional>
#include <unordered_set>
#include <vector>

namespace warpline::opencl {
namespace {

struct Effects {
  bool prints = false;
  bool writesGlobals = false;
};

// A source would mislead, with its comments and macros. Every binary of PoCL's has names like _printf_buffer.
bool callsPrintf(const std::string& binary) {
  for (size_t at = 0; (at = binary.find("printf", at)) != binary.npos;) {
    at += strlen("printf");
    if (binary[at] != '_' || !islower(static_cast<unsigned char>(binary[at + 1]))) return true;
  }
  return false;
}

// Nothing unless it is SPIR-V. This is exact, where a binary with debug information names all of the C
// library.
std::optional<Effects> readIl(const std::string& il) {
  constexpr uint32_t kMagic = 0x07230203, kHeaderWords = 5;
  constexpr uint32_t kOpExtInst = 12, kOpVariable = 59, kOpDecorate = 71;
  constexpr uint32_t kPrintf = 184, kCrossWorkgroup = 5, kConstant = 22;
  std::vector<uint32_t> words(il.size() / sizeof(uint32_t));
  il.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  if (words.empty() || words[0] != kMagic) return std::nullopt;
  Effects effects;
  // Decorations come before the variables that they are for.
  std::unordered_set<uint32_t> constants;
  for (size_t at = kHeaderWords, count; at < words.size(); at += count) {
    const uint32_t* operands = &words[at] + 1;
    const uint32_t operation = words[at] & 0xffff;
    count = words[at] >> 16;
    if (!count || at + count > words.size()) return std::nullopt;
    if (operation == kOpDecorate && count > 2 && operands[1] == kConstant) constants.insert(operands[0]);
    effects.prints |= operation == kOpExtInst && count > 4 && operands[3] == kPrintf;
    effects.writesGlobals |= operation == kOpVariable && count > 3 && operands[2] == kCrossWorkgroup &&
                             !constants.contains(operands[1]);
  }
  return effects;
}

}  // namespace

const char* findSideEffect(const ProgramFacts& program) {
  const auto [prints, writesGlobals] =
      readIl(program.il).value_or(Effects{callsPrintf(program.binary), true});
  if (prints) return "its program calls printf";
  return writesGlobals && program.mayHaveGlobals ? "its program has global variables" : nullptr;
}

}  // namespace warpline::opencl
