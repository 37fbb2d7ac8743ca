// What lets a gigabyte of the cache be read and checked in well under a second.
#include <bit>
#include <cstring>

#include "bindings.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace {

constexpr size_t kLanes = 4;

// Each step can be undone, so a change to any one word changes its lane for good.
uint64_t step(uint64_t lane, uint64_t word) { return std::rotl((lane ^ word) * 0x9e3779b97f4a7c15, 29); }

Napi::Value checksum(const Napi::CallbackInfo& info) {
  const auto bytes = info[0].As<Napi::Uint8Array>();
  const uint8_t* const data = bytes.Data();
  const size_t length = bytes.ByteLength();
  uint64_t lanes[kLanes] = {1, 2, 3, 4};
  size_t at = 0;
  for (uint64_t word; at + sizeof lanes <= length;) {
    for (uint64_t& lane : lanes) {
      std::memcpy(&word, data + at, sizeof word);
      lane = step(lane, word);
      at += sizeof word;
    }
  }
  uint64_t all = length;
  for (; at < length; ++at) all = step(all, data[at]);
  for (const uint64_t lane : lanes) all = step(all, lane);
  return Napi::Number::New(info.Env(), static_cast<uint32_t>(all ^ (all >> 32)));
}

void preferHugePages([[maybe_unused]] const Napi::CallbackInfo& info) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t kHugePage = 2 << 20;
  const auto bytes = info[0].As<Napi::Uint8Array>();
  const auto begin = reinterpret_cast<uintptr_t>(bytes.Data());
  const uintptr_t first = (begin + kHugePage - 1) & ~(kHugePage - 1);
  const uintptr_t last = (begin + bytes.ByteLength()) & ~(kHugePage - 1);
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
#endif
}

}  // namespace

void warpline::exportSnapshot(Napi::Env env, Napi::Object exports) {
  exports["checksum"] = Napi::Function::New(env, checksum);
  exports["preferHugePages"] = Napi::Function::New(env, preferHugePages);
}
