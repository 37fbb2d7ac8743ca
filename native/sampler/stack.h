// What the sampling thread hands to the writing thread. It holds addresses of code, and no stack memory.
#pragma once

#include <string>
#include <vector>

#include "binary.h"

namespace warpline {

struct NativeFrame {
  // Null for code that is in no file, such as a JIT compiler's.
  const Binary* binary;
  // As the file counts it.
  uint64_t address;
};

struct PythonFrame {
  // Such as "train.py(12): step". It lives as long as the sampler.
  const std::string* name;
  // Whether native code called it, so that it is the outermost frame of one call of the interpreter.
  bool isEntry;
};

// Frames are innermost first.
struct Stack {
  std::vector<NativeFrame> native;
  std::vector<PythonFrame> python;
  // Whether the native frames reach the start of the thread.
  bool isWhole = false;
  bool holdsGil = false;
  bool awaitsGil = false;
  bool isCollecting = false;
  bool isInKernel = false;
  // The writer's id for it, once it has one.
  mutable uint32_t id = 0;
};

}  // namespace warpline
