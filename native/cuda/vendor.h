// NVIDIA's headers, and the layouts of records that are read. Later layouts only add fields at the end, so a
// build works with every version that `isKnown`. e2e/programs/cuda/layout_check.h checks that.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_runtime_cbid.h>
#include <cupti_version.h>

#if CUPTI_API_VERSION < 18
#error "This needs the CUPTI of CUDA 11.8 or later."
#endif

namespace warpline::cuda {

// CUDA 11.8 has version 18, and from CUDA 13 on the versions are written as 13xxyy.
constexpr bool isKnown(uint32_t version) { return version >= 18 && version < 140000; }

using KernelRecord = CUpti_ActivityKernel8;
using CopyRecord = CUpti_ActivityMemcpy5;
using PeerCopyRecord = CUpti_ActivityMemcpyPtoP4;
using FillRecord = CUpti_ActivityMemset4;
using SyncRecord = CUpti_ActivitySynchronization;
using DeviceRecord = CUpti_ActivityDevice4;
using ContextRecord = CUpti_ActivityContext;

}  // namespace warpline::cuda
