#include "sampled_process.h"

#include "../recorder/clock.h"

namespace warpline {
namespace {

// The looks are a millisecond apart.
constexpr int64_t kShortestCollectionNs = 900'000;

}  // namespace

void SampledProcess::refresh() {
  if (!space.refresh() || std::ranges::count(space.mappings(), pythonMapping_)) return;
  const auto found = std::ranges::find_if(
      space.mappings(), [](const auto& mapping) { return mapping.binary && mapping.binary->python.any; });
  std::string refusal;
  python_ = found == space.mappings().end() ? nullptr : Python::find(pid, *found, refusal);
  pythonMapping_ = python_ ? *found : AddressSpace::Mapping{};
  addLoss(refusal);
}

std::shared_ptr<Stack> SampledProcess::stackOf(pid_t tid, const Registers* registers,
                                               std::span<const char> copy, uint64_t futex) {
  auto stack = std::make_shared<Stack>();
  Memory memory(pid);
  if (!python_) refresh();
  // The Python frames move on while the sampler works, so they are read first.
  if (python_) {
    python_->read(tid, futex, memory, *stack);
    refresh();
  }
  if (registers) space.unwind(*registers, copy, memory, *stack);
  if (stack->isCollecting && !collection_.tid) {
    const int64_t timeNs = readClock(CLOCK_MONOTONIC);
    collection_ = {tid, timeNs, timeNs};
  }
  return stack;
}

// It began at some time since the last sample. A collection that is over at the next look gets no slice.
bool SampledProcess::followCollection() {
  auto& [tid, firstSeenNs, lastSeenNs] = collection_;
  if (!tid) return false;
  Memory memory(pid);
  if (python_ && python_->isCollecting(memory)) {
    lastSeenNs = readClock(CLOCK_MONOTONIC);
    return true;
  }
  const int64_t seenNs = lastSeenNs - firstSeenNs;
  if (seenNs >= kShortestCollectionNs)
    sampling.writer.add({.kind = Kind::Collection,
                         .startNs = firstSeenNs - std::min(seenNs, sampling.periodNs / 2),
                         .endNs = lastSeenNs + kShortestCollectionNs / 2,
                         .id = static_cast<uint32_t>(tid)});
  tid = 0;
  return false;
}

}  // namespace warpline
