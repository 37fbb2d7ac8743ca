// Buffers and images as memory objects, and what happens to them as instants.
#pragma once

#include "notification.h"

namespace warpline::sycl {

void constructBuffer(const Notification& told);
void destructBuffer(const Notification& told);
void accessBuffer(const Notification& told);
void associate(const Notification& told);
void release(const Notification& told);

void constructImage(const Notification& told);
void destructImage(const Notification& told);
void accessImage(const Notification& told);

// The id of the object with this handle, or 0 if it is not recorded.
uint32_t findObject(uintptr_t handle);

}  // namespace warpline::sycl
