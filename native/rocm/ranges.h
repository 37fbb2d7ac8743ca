#pragma once

namespace warpline::rocm {

// Records ROCTx ranges and marks from now on.
void traceRanges();

}  // namespace warpline::rocm
