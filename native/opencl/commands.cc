#include "commands.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace warpline::opencl {
namespace {

// Chains of commands that are not recorded could otherwise gather waits without end.
constexpr size_t kMaxWaits = 256;

// In a queue that runs out of order, a program's thread looks past only this many unfinished commands.
constexpr size_t kMaxUnfinished = 32;

constexpr std::chrono::milliseconds kCollectInterval{40};

std::vector<uint32_t> commandsBehind(State& all, const Queue* queue, const Enqueued& enqueued) {
  std::vector<uint32_t> commands;
  if (enqueued.followsQueue && queue && queue->lastCorrelation) commands.push_back(queue->lastCorrelation);
  for (const cl_event handle : enqueued.waits) {
    const auto event = all.events.find(handle);
    if (event == all.events.end()) continue;
    if (event->second.command) commands.push_back(event->second.command);
    commands.insert(commands.end(), event->second.commands.begin(), event->second.commands.end());
  }
  std::sort(commands.begin(), commands.end());
  commands.erase(std::unique(commands.begin(), commands.end()), commands.end());
  if (commands.size() > kMaxWaits) commands.erase(commands.begin(), commands.end() - kMaxWaits);
  return commands;
}

void record(Queue& queue, Command& command) {
  cl_ulong times[4];
  for (cl_uint i = 0; i < std::size(times); ++i) {
    const cl_profiling_info property = CL_PROFILING_COMMAND_QUEUED + i;
    if (gRuntime.clGetEventProfilingInfo(command.event, property, sizeof times[i], &times[i], nullptr))
      return;
  }
  const auto [queuedNs, submitNs, startNs, endNs] = times;
  // Intel's CPU runtime calls a command complete that a failed event has cancelled.
  if (!queuedNs || !startNs || endNs < startNs) return;
  DeviceClock& clock = queue.device->clock;
  clock.observe(queuedNs, command.calledNs, command.returnedNs);
  const int64_t hostQueuedNs = clock.toHost(queuedNs);
  const int64_t seenDoneNs = now();
  clock.observe(std::max(queuedNs, endNs), command.calledNs, seenDoneNs);

  DeviceOp& op = command.op;
  op.startNs = std::max(clock.toHost(startNs), hostQueuedNs);
  op.endNs = op.startNs + std::max<int64_t>(0, clock.toHost(endNs) - clock.toHost(startNs));
  queue.order.keep(op, startNs, endNs, seenDoneNs);

  command.args.add("queued", ArgType::Time, hostQueuedNs);
  command.args.add("submitted", ArgType::Time, std::clamp(clock.toHost(submitNs), hostQueuedNs, op.startNs));
  addDeviceOp(op, command.args);
  settleDeviceOp();
}

// A command that failed has no times, and is reported as one that never ran.
void collectFrom(Queue& queue, size_t maxUnfinished, std::vector<cl_event>& finished) {
  std::deque<Command>& running = queue.running;
  size_t unfinished = 0;
  auto command = running.begin();
  for (; command != running.end() && unfinished < (queue.isInOrder ? 1 : maxUnfinished); ++command) {
    const cl_int status = statusOf(command->event);
    if (status == CL_COMPLETE) record(queue, *command);
    if (status <= CL_COMPLETE)
      finished.push_back(std::exchange(command->event, nullptr));
    else
      ++unfinished;
  }
  running.erase(std::remove_if(running.begin(), command, [](const Command& one) { return !one.event; }),
                command);
}

void collectAll(Patience patience, size_t maxUnfinished) {
  State& all = state();
  std::unique_lock collecting(all.collecting, std::defer_lock);
  if (patience == Patience::Wait)
    collecting.lock();
  else if (!collecting.try_lock())
    return;

  std::unique_lock lock(all.mutex);
  if (all.busyQueues.empty()) return;
  const std::vector<std::shared_ptr<Queue>>& queues = all.polledQueues = all.busyQueues;
  for (const auto& queue : queues) {
    std::move(queue->enqueued.begin(), queue->enqueued.end(), std::back_inserter(queue->running));
    queue->enqueued.clear();
  }
  lock.unlock();

  std::vector<cl_event> finished;
  for (const auto& queue : queues) collectFrom(*queue, maxUnfinished, finished);

  lock.lock();
  for (const cl_event handle : finished) {
    if (const auto event = all.events.find(handle); event != all.events.end())
      event->second.isHeldByLayer = false;
  }
  std::erase_if(all.busyQueues, [](const auto& queue) {
    return !(queue->isBusy = !queue->running.empty() || !queue->enqueued.empty());
  });
  lock.unlock();
  collecting.unlock();
  // This can run the program's destructor callbacks.
  for (const cl_event event : finished) gRuntime.clReleaseEvent(event);
}

void* collectUntilStopped(void* argument) {
  State& all = *static_cast<State*>(argument);
  std::unique_lock lock(all.mutex);
  while (!all.stopped.wait_for(lock, kCollectInterval, [&] { return all.isStopping; })) {
    lock.unlock();
    collectAll(Patience::None, SIZE_MAX);
    lock.lock();
  }
  return nullptr;
}

// The runtime has set itself up by now, so this exit handler runs before those that tear it down.
void startCollecting(State& all) {
  all.hasCollector = startOwnThread(all.collector, "warpline", collectUntilStopped, &all);
  atexit(stopCollecting);
}

}  // namespace

void addCommand(const Enqueued& enqueued, Command command) {
  const std::shared_ptr<Queue>& queue = enqueued.queue;
  expectDeviceOp();
  if (!queue) {
    gRuntime.clReleaseEvent(command.event);
    return;
  }
  State& all = state();
  std::call_once(all.startsCollecting, startCollecting, all);
  const std::lock_guard lock(all.mutex);
  const std::vector<uint32_t> waits = commandsBehind(all, nullptr, enqueued);
  command.args.list("waits for", ArgType::Wait, std::span(waits));
  command.op.queue = queue->number;
  queue->lastCorrelation = command.op.correlation;
  if (enqueued.shared)
    all.events[enqueued.shared] = {.isHeldByLayer = true, .command = command.op.correlation};
  queue->enqueued.push_back(std::move(command));
  if (!std::exchange(queue->isBusy, true)) all.busyQueues.push_back(queue);
}

void skipCommand(const Enqueued& enqueued) {
  if (!enqueued.shared) return;
  State& all = state();
  const std::lock_guard lock(all.mutex);
  all.events[enqueued.shared] = {.commands = commandsBehind(all, enqueued.queue.get(), enqueued)};
}

void collect(Patience patience) { collectAll(patience, kMaxUnfinished); }

void stopCollecting() {
  State& all = state();
  {
    const std::lock_guard lock(all.mutex);
    all.isStopping = true;
  }
  all.stopped.notify_all();
  if (!all.hasCollector.exchange(false)) return;
  pthread_join(all.collector, nullptr);
  collectAll(Patience::Wait, SIZE_MAX);
}

}  // namespace warpline::opencl
