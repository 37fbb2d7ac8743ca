// Kernels and their arguments, from creation to the program's last release.
#pragma once

#include "state.h"

namespace warpline::opencl {

// Null if the runtime does not know it either. Its fields are guarded by `State::mutex`.
std::shared_ptr<Kernel> findKernel(cl_kernel handle);

// Adds what a dispatch takes and uses, and gives its name.
NameId describeKernel(Args& args, cl_kernel handle, const Queue* queue);

}  // namespace warpline::opencl
