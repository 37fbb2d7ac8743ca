// While kernels are profiled, threads take turns to enqueue, so that nothing comes between a kernel's passes.
// The one whose turn it is may wait for the device, but never without end for what depends on the program:
// a user event, a callback or a native kernel.
#pragma once

#include "state.h"

namespace warpline::opencl {

class Turn {
 public:
  // What a command may wait for besides its wait list: a queue that runs out of order, or the program.
  enum class Order { Free, Marker, Barrier, WithProgram };

  Turn(Queue& queue, std::span<const cl_event> waits, Order order);

  // Waits until nothing runs that can. Gives why the command cannot start then, or null.
  const char* awaitIdle();

  // Waits for a command that was enqueued in this turn. False if it failed, or seems to wait for the program.
  bool await(cl_event event);

  void mayWaitForProgram() { order_ = Order::WithProgram; }

  // Notes the program's command, which has been enqueued.
  void add(cl_command_queue handle, cl_event event);

 private:
  Gates gates() const;

  Queue& queue_;
  std::span<const cl_event> waits_;
  Order order_;
  std::shared_ptr<Gate> doom_;
  std::unique_lock<std::recursive_mutex> lock_;
};

}  // namespace warpline::opencl
