// What a program's kernels can change besides their arguments.
#pragma once

#include <string>

namespace warpline::opencl {

struct ProgramFacts {
  std::string binary;
  std::string il;
  // Whether the runtime gives a size for its global variables, and its language allows any that can be
  // written.
  bool mayHaveGlobals;
};

// Null if there is none.
const char* findSideEffect(const ProgramFacts& program);

}  // namespace warpline::opencl
