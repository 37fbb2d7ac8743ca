// From an offset in a code object's bytecode to its line. CPython describes the two forms of the table in
// Objects/lnotab_notes.txt and InternalDocs/code_objects.md.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpline {

// Python 3.10 has pairs of a length in bytes and a change of line, where -128 is none.
inline int lineInPairs(std::string_view table, int line, int64_t offset) {
  for (size_t at = 0; at + 1 < table.size() && offset >= 0; at += 2) {
    if (const int8_t change = table[at + 1]; change != -128) line += change;
    offset -= static_cast<uint8_t>(table[at]);
  }
  return line;
}

// From 3.11 on, the first byte of an entry has its top bit set, then 4 bits of form and 3 of length.
inline int lineInLocations(std::string_view table, int line, int64_t offset) {
  for (size_t at = 0; at < table.size() && offset >= 0; ++at) {
    const uint8_t head = table[at];
    if (!(head & 0x80)) continue;
    const int form = head >> 3 & 15;
    if (form >= 10 && form <= 12) line += form - 10;
    if (form == 13 || form == 14) {
      uint32_t zigzag = 0;
      for (int shift = 0; ++at < table.size() && shift < 30; shift += 6) {
        zigzag |= (table[at] & 63u) << shift;
        if (!(table[at] & 64)) break;
      }
      line += static_cast<int>(zigzag >> 1) * (zigzag & 1 ? -1 : 1);
    }
    offset -= 2 * ((head & 7) + 1);
  }
  return line;
}

}  // namespace warpline
