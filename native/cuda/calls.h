// Runtime and driver calls, recorded on their own threads as they happen.
#pragma once

#include <optional>

#include "../recorder/adapter.h"
#include "vendor.h"

namespace warpline::cuda {

void onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& data);

// The call that the program made, given CUPTI's id for it or for a driver call within it.
std::optional<Call> findLaunch(uint32_t correlationId);

// The kinds that the latest call saw. Device work whose own call is unknown is judged by them.
uint32_t latestActivities();

}  // namespace warpline::cuda
