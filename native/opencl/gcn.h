#pragma once

#include "state.h"

namespace warpline::opencl {

// On an AMD GPU, adds a kernel's registers, and for one of the GCN family all else that its occupancy follows
// from.
void describeGcn(Args& args, cl_kernel kernel, const Device& device);

}  // namespace warpline::opencl
