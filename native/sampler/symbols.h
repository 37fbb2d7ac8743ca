#pragma once

#include <elfutils/libdwfl.h>

#include "binary.h"

namespace warpline {

// The functions and lines of one binary, from its own tables or from separate debug information.
class Symbols {
 public:
  explicit Symbols(const Binary& binary);
  Symbols(const Symbols&) = delete;
  ~Symbols() { dwfl_end(session_); }

  // Empty for code without a symbol. It is mangled.
  std::string_view functionAt(uint64_t address) const;

  // The function and those inlined into it, outermost first, each such as "src/load.c(12): decode".
  std::vector<std::string> framesAt(uint64_t address);

 private:
  template <class Value>
  struct Span {
    uint64_t start, end;
    Value value;
  };

  void listUnits();

  Dwfl* session_;
  Dwfl_Module* module_;
  std::vector<Span<const char*>> functions_;
  // Clang writes no index of compilation units by address, so one is made here.
  std::vector<Span<Dwarf_Die*>> units_;
  bool areUnitsListed_ = false;
  Dwarf_Addr bias_ = 0;
};

}  // namespace warpline
