#pragma once

namespace warpline::rocm {

// Records HIP calls from now on.
void traceCalls();

}  // namespace warpline::rocm
