// Finds and loads libcupti.
#pragma once

#include <string>
#include <vector>

#include "vendor.h"

#define CUPTI_FUNCTIONS(F)                  \
  F(cuptiGetResultString)                   \
  F(cuptiSubscribe)                         \
  F(cuptiUnsubscribe)                       \
  F(cuptiEnableDomain)                      \
  F(cuptiActivityRegisterTimestampCallback) \
  F(cuptiActivityRegisterCallbacks)         \
  F(cuptiActivityEnable)                    \
  F(cuptiActivityFlushAll)                  \
  F(cuptiActivityGetNextRecord)             \
  F(cuptiActivityGetNumDroppedRecords)

namespace warpline::cuda {

struct Cupti {
#define DECLARE(name) decltype(&::name) name;
  CUPTI_FUNCTIONS(DECLARE)
#undef DECLARE
};

extern Cupti gCupti;

// Names for dlopen, the best first. If the program has loaded a CUPTI, it is the only one.
std::vector<std::string> cuptiCandidates();

// Fills `gCupti`, or says why the library is of no use.
std::string bindCupti(void* library);

const char* nameOf(CUptiResult result);

}  // namespace warpline::cuda
