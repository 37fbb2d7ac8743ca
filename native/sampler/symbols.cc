#include "symbols.h"

#include <cxxabi.h>
#include <dwarf.h>

#include <algorithm>

namespace warpline {
namespace {

const Dwfl_Callbacks kCallbacks{.find_elf = dwfl_build_id_find_elf,
                                .find_debuginfo = dwfl_standard_find_debuginfo,
                                .section_address = dwfl_offline_section_address};

template <class Spans>
auto* spanAt(const Spans& spans, uint64_t address) {
  const auto after = std::ranges::upper_bound(spans, address, {}, &Spans::value_type::start);
  return after != spans.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

// Without a symbol's version, or the suffix of a copy that the compiler made, such as ".constprop.0".
std::string readable(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find_first_of(".@", 1)));
  if (!name.starts_with("_Z")) return name;
  if (char* demangled = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)) {
    name = demangled;
    free(demangled);
  }
  return name;
}

std::string nameOf(Dwarf_Die* function) {
  Dwarf_Attribute attribute;
  if (const char* linked = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute)))
    return readable(linked);
  const char* plain = dwarf_diename(function);
  return plain ? plain : "";
}

Dwarf_Word numberOf(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
  return number;
}

std::string placed(const char* file, int line, const std::string& function) {
  return file && line > 0 ? file + ("(" + std::to_string(line) + "): ") + function : function;
}

}  // namespace

Symbols::Symbols(const Binary& binary) : session_(dwfl_begin(&kCallbacks)) {
  module_ = dwfl_report_elf(session_, binary.path.c_str(), binary.path.c_str(), dup(binary.file), 0, true);
  dwfl_report_end(session_, nullptr, nullptr);
  for (int at = 0, count = dwfl_module_getsymtab(module_); at < count; ++at) {
    GElf_Sym symbol;
    GElf_Addr start;
    const char* name = dwfl_module_getsym_info(module_, at, &symbol, &start, nullptr, nullptr, nullptr);
    if (name && symbol.st_shndx && symbol.st_size && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
      functions_.push_back({start, start + symbol.st_size, name});
  }
  // Of several names for one function, the last is found, and the plainest is wanted: `read`, not `__read`.
  const auto plainness = [](const char* name) { return -std::make_signed_t<size_t>(strspn(name, "_")); };
  std::ranges::stable_sort(functions_, [&](const auto& a, const auto& b) {
    return a.start != b.start ? a.start < b.start : plainness(a.value) < plainness(b.value);
  });
}

std::string_view Symbols::functionAt(uint64_t address) const {
  const auto* function = spanAt(functions_, address);
  return function ? function->value : "";
}

void Symbols::listUnits() {
  areUnitsListed_ = true;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias_));) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;) {
      // The linker leaves the code that it discarded at 0.
      if (start) units_.push_back({start + bias_, end + bias_, unit});
    }
  }
  std::ranges::sort(units_, {}, &Span<Dwarf_Die*>::start);
}

std::vector<std::string> Symbols::framesAt(uint64_t address) {
  if (!areUnitsListed_) listUnits();
  const std::string function = readable(functionAt(address));
  if (function.empty()) return {};
  const auto* span = spanAt(units_, address);
  if (!span) return {function};

  Dwarf_Die *unit = span->value, *lexical = nullptr, *scopes = nullptr;
  Dwarf_Line* row = dwarf_getsrc_die(unit, address - bias_);
  const char* file = dwarf_linesrc(row, nullptr, nullptr);
  int line = 0;
  dwarf_lineno(row, &line);
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(unit, &files, nullptr);
  const int count =
      dwarf_getscopes(unit, address - bias_, &lexical) > 0 ? dwarf_getscopes_die(lexical, &scopes) : 0;
  std::vector<std::string> frames;
  for (Dwarf_Die* scope = scopes; scope < scopes + count && dwarf_tag(scope) != DW_TAG_subprogram; ++scope) {
    if (dwarf_tag(scope) != DW_TAG_inlined_subroutine) continue;
    frames.push_back(placed(file, line, nameOf(scope)));
    file = dwarf_filesrc(files, numberOf(scope, DW_AT_call_file), nullptr, nullptr);
    line = numberOf(scope, DW_AT_call_line);
  }
  free(lexical);
  free(scopes);
  frames.push_back(placed(file, line, function));
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace warpline
