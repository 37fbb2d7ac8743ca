// The OpenCL runtime, as the layer sees it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstring>
#include <vector>

#include "../recorder/args.h"

namespace warpline::opencl {

// The next layer or the driver. What the layer asks of it is not recorded.
extern cl_icd_dispatch gRuntime;

// The same with the layer's hooks in front, which is what the program's calls go to.
extern cl_icd_dispatch gHooked;

// The call that a hook is serving.
extern thread_local const Call* tCall;

void hookQueues();
void hookEvents();
void hookEnqueues();
void hookMemory();

// A property of fixed size, or its zero.
template <typename Value, typename Getter, typename Object>
Value ask(Getter getInfo, Object object, cl_uint property) {
  Value value{};
  getInfo(object, property, sizeof value, &value, nullptr);
  return value;
}

// A property that is text, ended by NUL.
template <typename Getter, typename Object>
std::vector<char> askText(Getter getInfo, Object object, cl_uint property) {
  size_t size = 0;
  getInfo(object, property, 0, nullptr, &size);
  std::vector<char> text(size + 1);
  getInfo(object, property, size, text.data(), nullptr);
  return text;
}

// Answers a query as a clGet…Info function does.
template <typename Item, size_t extent>
cl_int answer(std::span<Item, extent> items, size_t room, void* value, size_t* size) {
  if (value && room < items.size_bytes()) return CL_INVALID_VALUE;
  if (value && !items.empty()) memcpy(value, items.data(), items.size_bytes());
  if (size) *size = items.size_bytes();
  return CL_SUCCESS;
}

// Such as "CL_INVALID_VALUE". The text of an unknown code lasts until this thread's next call.
const char* resultName(cl_int result);

}  // namespace warpline::opencl
