// The runtime's graph of commands: the program's command groups, and the allocations and transfers that they
// need.
#pragma once

#include "state.h"

namespace warpline::sycl {

void createNode(const Notification& told);
void createEdge(const Notification& told);

// Takes a node that is about to be enqueued. One that is unknown is neither drawn nor allocates.
Node takeNode(const Notification& told);

}  // namespace warpline::sycl
