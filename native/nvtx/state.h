// What all threads and all copies of NVTX in a process share.
#pragma once

#include "../recorder/adapter.h"
#include "abi.h"

namespace warpline::nvtx {

// A copy that lasts. Equal texts give one address, so libraries that name the same domain share it.
const char* keep(const char* text);

void nameCategory(Domain domain, uint32_t category, const char* name);
// Null if it has no name.
const char* categoryName(Domain domain, uint32_t category);

// An id is never 0 and never used again, so ending a range twice, or one that never began, is harmless.
RangeId holdRange(Handle record);
Handle takeRange(RangeId id);

}  // namespace warpline::nvtx
