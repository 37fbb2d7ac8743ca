#pragma once

#include <elfutils/libdwfl.h>

#include <span>

#include "stack.h"

namespace warpline {

// By DWARF's numbers for x86-64.
constexpr int kFramePointer = 6, kStackPointer = 7, kProgramCounter = 16;

struct Registers {
  std::array<uint64_t, kProgramCounter + 1> values{};
  // A sleeping thread shows only its stack pointer and its program counter.
  bool areAllKnown = false;
};

// The code that one process has mapped, and the unwinding of its stacks with elfutils.
class AddressSpace {
 public:
  struct Mapping {
    uint64_t start, end, bias;
    const Binary* binary;
    bool operator==(const Mapping&) const = default;
  };

  explicit AddressSpace(pid_t pid) : pid_(pid) {}
  AddressSpace(const AddressSpace&) = delete;
  ~AddressSpace() { dwfl_end(session_); }

  void markChanged() { hasChanged_ = true; }

  // Reads the mappings again if they may have changed, and returns whether they have.
  bool refresh();

  const std::vector<Mapping>& mappings() const { return mappings_; }

  // `copy` is the top of the stack as it was at the sample. What lies beyond is read from the process.
  void unwind(const Registers& registers, std::span<const char> copy, Memory& memory, Stack& stack);

 private:
  struct Walk;

  const Mapping* mappingAt(uint64_t address) const;
  void startSession();
  void walk(Walk& walk);
  void guessFramePointer(Walk& walk);

  pid_t pid_;
  std::vector<Mapping> mappings_;
  std::unordered_map<std::string, const Binary*> binaries_;
  bool hasChanged_ = true;
  int64_t readAtNs_ = 0;
  int64_t readCostNs_ = 0;
  Dwfl* session_ = nullptr;
  Walk* walk_ = nullptr;
};

}  // namespace warpline
