// Marks and ranges, with the results that NVTX documents whether or not they are being recorded.
#pragma once

#include "abi.h"

namespace warpline::nvtx {

void mark(Domain domain, const Event* event);

RangeId startRange(Domain domain, const Event* event);
void endRange(RangeId id);

// Each gives the range's level from 0, in this thread and domain. Popping nothing gives a negative number.
int pushRange(Domain domain, const Event* event);
int popRange(Domain domain);

}  // namespace warpline::nvtx
