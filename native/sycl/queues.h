// A queue's lifetime. Its device type comes only with its first command, so it is written then.
#pragma once

#include "notification.h"

namespace warpline::sycl {

void createQueue(const Notification& told);
void destroyQueue(const Notification& told);

// "queue" and "device type", for a node that is being created.
Args describeQueue(const Notification& told);

// Null if it tells none.
const char* readDeviceType(const Notification& told);

}  // namespace warpline::sycl
