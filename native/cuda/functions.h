// What is known of a runtime or driver function from its name.
#pragma once

#include <string>

#include "vendor.h"

namespace warpline::cuda {

struct Function {
  // Without suffixes such as _v2, _v7000 and _ptsz.
  std::string name;
  bool returnsError;
  // False for those that programs poll, which would push launches out of memory.
  bool mayLaunch;
};

// Null for an id that is far beyond any CUDA's.
const Function* functionOf(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char* fullName);

// A result that the headers lack is given as its number, which lasts until this thread's next.
const char* resultName(CUpti_CallbackDomain domain, int result);

}  // namespace warpline::cuda
