#pragma once

#include "state.h"

namespace warpline::opencl {

// Saves a kernel's code, if no other kernel has had the same, and refers to it.
void addCode(Build& build, cl_kernel kernel, const Device& device);

}  // namespace warpline::opencl
