// What a program's kernels can change besides their arguments.
#pragma once

#include <string>

namespace warpline::opencl {

bool callsPrintf(const std::string& binary);

// True of an IL that is not SPIR-V.
bool mayWriteGlobals(std::string_view il);

}  // namespace warpline::opencl
