// What the layer knows about the program's OpenCL objects.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "../recorder/device_clock.h"
#include "runtime.h"

namespace warpline::opencl {

struct Device {
  uint32_t number;
  DeviceClock clock;
};

// Device work that has been enqueued and has no times yet. The layer holds a reference to its event.
struct Command {
  cl_event event;
  DeviceOp op;
  // The runtime stamped it as queued between these.
  int64_t calledNs;
  int64_t returnedNs;
  Args args;
};

struct Queue {
  uint32_t number = 0;
  Device* device = nullptr;
  bool isInOrder = true;

  // Whether it is profiled only because the layer asked, and then the properties that the program gave.
  std::atomic<bool> hidesProfiling = false;
  std::vector<cl_queue_properties> properties;

  // Guarded by `State::mutex`.
  std::vector<Command> enqueued;
  bool isBusy = false;
  uint32_t lastCorrelation = 0;

  // Guarded by `State::collecting`.
  std::deque<Command> running;
  uint64_t lastDeviceEndNs = 0;
  int64_t lastHostEndNs = 0;
};

// An event that the program holds.
struct Event {
  uint32_t references = 1;
  bool isHeldByLayer = false;
  // Its own command if that is recorded, and otherwise those that waiting for it amounts to.
  uint32_t command = 0;
  std::vector<uint32_t> commands;
};

struct Memory {
  uint32_t references;
  std::shared_ptr<MemoryObject> recorded;
};

struct State {
  // Never held during a call to the runtime, whose callbacks may come back into the layer with its locks
  // held.
  std::mutex mutex;
  std::unordered_map<cl_device_id, Device> devices;
  // A queue's events outlive it, so it stays until its address is used again.
  std::unordered_map<cl_command_queue, std::shared_ptr<Queue>> queues;
  std::vector<std::shared_ptr<Queue>> busyQueues;
  std::unordered_map<cl_event, Event> events;
  std::unordered_map<const void*, Memory> memoryObjects;
  std::atomic<bool> hidesAnyProfiling = false;

  // Held while commands are asked for their times. It also guards the devices' clocks.
  std::mutex collecting;
  std::vector<std::shared_ptr<Queue>> polledQueues;

  std::once_flag startsCollecting;
  pthread_t collector{};
  std::atomic<bool> hasCollector = false;
  // Guarded by `mutex`.
  bool isStopping = false;
  std::condition_variable stopped;
};

// A forked child starts afresh, since the runtime's threads and the parent's commands are not its own.
State& state();

// Null if the runtime does not know the queue either.
std::shared_ptr<Queue> findQueue(cl_command_queue handle);

}  // namespace warpline::opencl
