// How the stand-in driver tells the stand-in CUPTI what happens. NVIDIA's own do that in private.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>

// What the headers' own CUPTI writes, which is newer than what the adapter reads.
using Kernel = CUpti_ActivityKernel11;
using Copy = CUpti_ActivityMemcpy6;
using PeerCopy = CUpti_ActivityMemcpyPtoP4;
using Fill = CUpti_ActivityMemset4;
using Sync = CUpti_ActivitySynchronization2;
using Device = CUpti_ActivityDevice5;
using Context = CUpti_ActivityContext4;

struct Tool {
  void (*call)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void (*record)(const void* record, size_t size);
  uint64_t (*now)();
};

extern "C" Tool gStandInTool;
