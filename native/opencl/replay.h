// Collects one dispatch's counters. The program's own run comes first and is timed. Then, for each pass, the
// buffers are put back as they were and the kernel runs again, so the last run leaves what the first did.
#pragma once

#include <functional>

#include "counters.h"
#include "turn.h"

namespace warpline::opencl {

class Replay {
 public:
  // Before the program's run is enqueued. It waits for the device and saves the buffers.
  Replay(Turn& turn, cl_command_queue handle, const Queue& queue, std::span<const cl_event> waits,
         cl_kernel kernel);
  ~Replay();
  Replay(const Replay&) = delete;

  // Enqueues the same dispatch with no wait list.
  using Launch = std::function<cl_int(cl_event*)>;

  // After it is enqueued. Adds the counters, or why there are none.
  void finish(cl_event run, const Launch& launch, Args& args);

 private:
  struct Saved {
    cl_mem buffer;
    cl_mem copy;
    size_t bytes;
    // It can lie in memory that cannot be written, so it is restored only if it has changed.
    bool mayBeProtected;
  };

  std::string prepare(std::span<const cl_event> waits, cl_kernel handle);
  const char* save(cl_kernel kernel, const std::vector<Argument>& arguments, std::span<const cl_event> waits);
  std::string replay(const Launch& launch, Args& args);
  bool isUnchanged(const Saved& saved);
  bool complete(const Launch& launch);

  Turn& turn_;
  cl_command_queue queue_;
  const Device& device_;
  std::vector<Saved> saved_;
  std::unique_ptr<CounterSource> counters_;
  bool isCounted_ = false;
  std::string obstacle_;
};

}  // namespace warpline::opencl
