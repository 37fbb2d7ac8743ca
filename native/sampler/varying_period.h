#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace warpline {

// A period that changes every few samples, by up to a fifth of its mean. With a fixed period of 5 ms, a loop
// of 15 ms would be sampled at the same three places in every round, and the rest of the loop never.
class VaryingPeriod {
 public:
  explicit VaryingPeriod(int64_t meanNs) : meanNs_(meanNs) {}

  // Multiples of the golden ratio spread the periods evenly, even in a short recording.
  int64_t ns() const { return meanNs_ * (0.8 + 0.4 * std::fmod(0.5 + changes_ * std::numbers::phi, 1)); }

  void countSample() { ++samples_; }
  bool isChangeDue() const { return samples_ >= kSamplesPerChange; }

  void change() {
    ++changes_;
    samples_ = 0;
  }

 private:
  static constexpr int64_t kSamplesPerChange = 8;

  const int64_t meanNs_;
  int64_t changes_ = 0;
  int64_t samples_ = 0;
};

}  // namespace warpline
