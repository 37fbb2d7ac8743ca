// Lends CUPTI buffers for its activity records, and reads them on a thread of the recorder's own.
#pragma once

#include "vendor.h"

namespace warpline::cuda {

// Switches the records on. They are collected until the process exits.
CUptiResult startCollecting();

// For when CUPTI has shut itself down, and a flush would start it again.
void stopFlushing();

// False on the collector's thread, and in a forked child, where CUDA does not work and locks may be held.
bool isProgramThread();

}  // namespace warpline::cuda
