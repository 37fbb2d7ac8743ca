// Compiles only if each field that the adapter reads is where the newest layout has it.
#pragma once

#include <cstddef>

#include "../../../native/cuda/vendor.h"
#include "stand_in.h"

#define SAME(Type, field)                                                                 \
  static_assert(offsetof(Type, field) == offsetof(warpline::cuda::Type##Record, field) && \
                sizeof(Type::field) == sizeof(warpline::cuda::Type##Record::field));
#define TIMED(Type) \
  SAME(Type, start) SAME(Type, end) SAME(Type, contextId) SAME(Type, streamId) SAME(Type, correlationId)
#define WORK(Type) TIMED(Type) SAME(Type, deviceId) SAME(Type, graphId) SAME(Type, graphNodeId)
#define COPY(Type) WORK(Type) SAME(Type, bytes) SAME(Type, copyKind) SAME(Type, srcKind) SAME(Type, dstKind)

// clang-format off
WORK(Kernel) SAME(Kernel, name) SAME(Kernel, registersPerThread) SAME(Kernel, localMemoryPerThread)
SAME(Kernel, gridX) SAME(Kernel, gridY) SAME(Kernel, gridZ)
SAME(Kernel, blockX) SAME(Kernel, blockY) SAME(Kernel, blockZ)
SAME(Kernel, staticSharedMemory) SAME(Kernel, dynamicSharedMemory)
COPY(Copy) COPY(PeerCopy) SAME(PeerCopy, srcDeviceId) SAME(PeerCopy, dstDeviceId)
WORK(Fill) SAME(Fill, bytes) SAME(Fill, value) SAME(Fill, memoryKind)
TIMED(Sync) SAME(Sync, type) SAME(Sync, cudaEventId)
SAME(Device, id) SAME(Device, name) SAME(Device, isCudaVisible)
SAME(Context, contextId) SAME(Context, deviceId)
    // clang-format on
