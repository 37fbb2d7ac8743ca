#pragma once

#include "state.h"

namespace warpline::opencl {

// Saves a kernel's source, build options and IL, if no other kernel has had the same. Gives their id, or 0.
uint32_t saveCode(cl_kernel kernel, const Device& device);

// Adds the binary, and gives what the program changes besides its kernels' arguments, or null. The first
// time, a runtime may compile the whole program, and PoCL 3 aborts if one of its kernels is running then.
const char* saveBinary(cl_kernel kernel, const Device& device);
bool hasBinary(cl_kernel kernel, const Device& device);

}  // namespace warpline::opencl
