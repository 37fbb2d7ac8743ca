#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpline::opencl {

// Which kernels get which counters. electron/capture/counters.ts has checked it, and put it in the
// environment.
struct Profiling {
  // Their names, with commas between, and the same by pass.
  std::string counters;
  std::vector<std::vector<std::string>> passes;
  // Shell patterns. With none, every kernel is chosen.
  std::vector<std::string> kernels;
  uint32_t maxKernels;
  // The counters then come from the kernel's only run.
  bool isSinglePass;

  bool chooses(const std::string& kernel) const;
};

// Null unless counters were asked for.
extern const Profiling* gProfiling;

void readProfiling();

}  // namespace warpline::opencl
