#pragma once

#include <memory>

#include "address_space.h"
#include "python_layout.h"

namespace warpline {

// Reads the frames of a CPython process from outside it, while it runs.
class Python {
 public:
  // `mapping` is the interpreter's code. Null for a version that cannot be read, and `refusal` gets a
  // sentence.
  static std::unique_ptr<Python> find(pid_t pid, const AddressSpace::Mapping& mapping, std::string& refusal);

  // Fills in the Python parts of a stack. `futex` is the address that the thread sleeps on, or 0.
  void read(pid_t tid, uint64_t futex, Memory& memory, Stack& stack);

  bool isCollecting(Memory& memory) const;

 private:
  struct Code {
    // A freed code object's address is used again, so these fields tell whether it is still the same.
    std::array<uint64_t, 4> identity{};
    std::string file, name, lineTable;
    std::unordered_map<int64_t, const std::string*> namesByOffset;
  };

  Python(pid_t pid, uint64_t runtime, int minor) : pid_(pid), runtime_(runtime), minor_(minor) {}
  bool learnPublishedLayout(Memory& memory);
  bool isStateOf(uint64_t state, pid_t tid, Memory& memory) const;
  uint64_t stateOf(pid_t tid, uint64_t interpreter, Memory& memory);
  bool readFrames(uint64_t state, Memory& memory, std::vector<PythonFrame>& frames);
  const std::string* nameOf(uint64_t frame, Memory& memory);
  uint64_t codeOf(uint64_t frame, Memory& memory) const;
  bool isCode(uint64_t object, Memory& memory);
  std::string textOf(uint64_t string, Memory& memory) const;

  pid_t pid_;
  uint64_t runtime_;
  int minor_;
  PythonLayout layout_ = kPythonLayouts[minor_ - kOldestPython];
  uint64_t codeType_ = 0;
  std::unordered_map<pid_t, uint64_t> states_;
  std::unordered_map<uint64_t, Code> codes_;
};

}  // namespace warpline
