#include "sampled_thread.h"

#include <sys/epoll.h>
#include <sys/syscall.h>

#include <cinttypes>

#include "../recorder/clock.h"

namespace warpline {
namespace {

// A shorter time off the CPU is drawn as running, or a thread that switches often would fill the recording.
constexpr int64_t kShortestPauseNs = 250'000;

// What lasts longer is written in pieces, so that a live view shows it and a kill does not lose it.
constexpr int64_t kLongestPieceNs = 250'000'000;

// Python frames that are read later than this after a sample may not be those that called its native frames.
constexpr int64_t kLatestReadNs = 2'000'000;

// Rings take locked memory, so a thread gets its ring only when it has used this much CPU time.
constexpr int64_t kBusyNs = 1'000'000;

// What a thread's `syscall` file holds while the thread runs, or is ready to.
constexpr std::string_view kRunning = "running";

uint32_t flagsOf(ThreadState state, const Stack* stack) {
  const bool awaitsGil = stack && stack->awaitsGil && state == ThreadState::Asleep;
  return static_cast<uint32_t>(awaitsGil ? ThreadState::AwaitingGil : state) |
         (stack && stack->holdsGil ? kHoldsGil : 0);
}

}  // namespace

SampledThread::SampledThread(SampledProcess& process, pid_t tid)
    : process_(process), tid_(tid), folder_(procPath(process.pid, "task/" + std::to_string(tid) + "/")) {}

SampledThread::~SampledThread() {
  if (ring_) ring_->drain(*this);
  const int64_t timeNs = readClock(CLOCK_MONOTONIC);
  endWaiting();
  endRun(state_ == ThreadState::Running ? timeNs : stateSinceNs_, state_);
  if (namedAtNs_)
    process_.sampling.writer.add({.kind = Kind::SamplingEnd, .startNs = timeNs, .endNs = timeNs, .id = tid_});
}

bool SampledThread::tick(int64_t tickNs, int64_t weightNs) {
  if (!ring_) return tickWithoutRing(tickNs, weightNs);
  tickWithRing(tickNs, weightNs);
  return true;
}

void SampledThread::drain(bool hasEnded) {
  ring_->drain(*this);
  if (hasEnded) ring_.reset();
}

void SampledThread::tickWithRing(int64_t tickNs, int64_t weightNs) {
  ring_->drain(*this);
  // Python's frames must be read at once. A hang-up is reported whatever is asked for.
  if (wakesSampler_ != (process_.hasPython() || ring_->wantsPromptDrain())) {
    wakesSampler_ = !wakesSampler_;
    epoll_event wanted{.events = wakesSampler_ ? EPOLLIN : 0u, .data = {.ptr = this}};
    epoll_ctl(process_.sampling.poller, EPOLL_CTL_MOD, ring_->file, &wanted);
  }
  const int64_t periodNs = process_.sampling.periodNs;
  // The sampler itself can have taken the thread's core, but only after the tick.
  if (state_ == ThreadState::Running || stateSinceNs_ >= tickNs) {
    const int64_t owedNs = unsampledNs_ + (state_ == ThreadState::Running ? tickNs - stateSinceNs_ : 0);
    if (ring_->missesKernel && owedNs > periodNs * 3 / 2) {
      const auto stack = process_.stackOf(tid_, nullptr);
      stack->isInKernel = true;
      addRunning(tickNs, (owedNs - periodNs / 2) / periodNs * periodNs, stack);
    }
    if (runSinceNs_ && tickNs - runSinceNs_ > kLongestPieceNs) endRun(tickNs, ThreadState::Running);
    return;
  }
  if (tickNs - stateSinceNs_ > kShortestPauseNs) endRun(stateSinceNs_, state_);
  // A thread that has been woken is ready, though its ring says nothing until it gets a core.
  if (state_ == ThreadState::Asleep &&
      (isStillAsleep_ ? systemCall_.firstLine() == kRunning : look() == Look::Running))
    noteWaking();
  addWaiting(state_, tickNs, weightNs);
}

// A run of no length ends the sleep that has been written, and starts the wait for a core.
void SampledThread::noteWaking() {
  state_ = ThreadState::Ready;
  if (runSinceNs_) return;
  runSinceNs_ = readClock(CLOCK_MONOTONIC);
  endRun(runSinceNs_, state_);
}

bool SampledThread::tickWithoutRing(int64_t tickNs, int64_t weightNs) {
  // It starts with the thread's CPU time, and changes whenever the thread runs.
  const std::string schedule = schedule_.firstLine();
  if (!lastSchedule_.empty()) unsampledNs_ += atoll(schedule.c_str()) - atoll(lastSchedule_.c_str());
  if (schedule.empty() || schedule != std::exchange(lastSchedule_, schedule)) isStillAsleep_ = false;
  const Look found = isStillAsleep_ ? Look::Asleep : look();
  if (found == Look::Gone) return false;
  if (!hasAskedForRing_ && (found == Look::Running || unsampledNs_ > kBusyNs))
    openRing(found == Look::Running, readClock(CLOCK_MONOTONIC));
  if (found == Look::Asleep) {
    addWaiting(ThreadState::Asleep, tickNs, weightNs);
    unsampledNs_ = std::min(unsampledNs_, weightNs);
  } else if (!ring_) {
    stack_ = process_.stackOf(tid_, nullptr);
    if (schedule.empty() || unsampledNs_ > -weightNs / 2)
      addRunning(tickNs, weightNs, stack_);
    else
      addWaiting(ThreadState::Ready, tickNs, weightNs);
  }
  return true;
}

void SampledThread::openRing(bool isRunning, int64_t timeNs) {
  std::string refusal;
  hasAskedForRing_ = true;
  ring_ = PerfRing::open(tid_, process_.sampling.periodNs, refusal);
  process_.addLoss(refusal);
  if (!ring_) return;
  epoll_event wanted{.data = {.ptr = this}};
  epoll_ctl(process_.sampling.poller, EPOLL_CTL_ADD, ring_->file, &wanted);
  state_ = isRunning ? ThreadState::Running : ThreadState::Asleep;
  stateSinceNs_ = timeNs;
  runSinceNs_ = isRunning ? timeNs : 0;
  unsampledNs_ = 0;
  isStillAsleep_ = false;
}

// For a sleeping thread, the file has its system call with the arguments, and ends with the stack pointer and
// the program counter.
SampledThread::Look SampledThread::look() {
  const std::string call = systemCall_.firstLine();
  if (call == kRunning) return Look::Running;
  if (call.empty()) {
    const char state = statFields(folder_ + "stat")[0];
    if (!state || state == 'Z' || state == 'X') return Look::Gone;
    if (state == 'R') return Look::Running;
    process_.addLoss(
        "Stacks have no Python frames, and sleeping threads have no stacks, since the program's memory may "
        "not "
        "be read. Set kernel.yama.ptrace_scope to 0, or run as root; a container also needs CAP_SYS_PTRACE.");
    stack_ = nullptr;
    return Look::Asleep;
  }
  Registers registers;
  uint64_t &stackPointer = registers.values[kStackPointer], futex = 0;
  sscanf(call.c_str() + call.rfind(' ', call.rfind(' ') - 1), "%" SCNx64 " %" SCNx64, &stackPointer,
         &registers.values[kProgramCounter]);
  if (!stackPointer) return Look::Gone;
  if (atoi(call.c_str()) == SYS_futex) sscanf(call.c_str(), "%*d %" SCNx64, &futex);
  auto stack = process_.stackOf(tid_, &registers, {}, futex);
  // A thread that woke meanwhile has overwritten the stack that was being read.
  if (systemCall_.firstLine() != call) stack = std::make_shared<Stack>();
  isStillAsleep_ = !stack->native.empty();
  stack_ = stack;
  return Look::Asleep;
}

void SampledThread::onSample(int64_t timeNs, int64_t weightNs, const Registers& registers,
                             std::span<const char> copy) {
  const bool isLate = readClock(CLOCK_MONOTONIC) - timeNs > kLatestReadNs;
  const auto stack = process_.stackOf(tid_, &registers, copy);
  if (isLate && !stack->python.empty()) stack->native.clear();
  addRunning(timeNs, weightNs, stack);
}

void SampledThread::onSwitchIn(int64_t timeNs) {
  if (state_ != ThreadState::Running && timeNs - stateSinceNs_ > kShortestPauseNs)
    endRun(stateSinceNs_, state_);
  if (!runSinceNs_) runSinceNs_ = timeNs;
  state_ = ThreadState::Running;
  stateSinceNs_ = timeNs;
  isStillAsleep_ = false;
}

void SampledThread::onSwitchOut(int64_t timeNs, bool isPreempted) {
  if (state_ == ThreadState::Running) unsampledNs_ += timeNs - stateSinceNs_;
  state_ = isPreempted ? ThreadState::Ready : ThreadState::Asleep;
  stateSinceNs_ = timeNs;
  isStillAsleep_ = false;
}

void SampledThread::addRunning(int64_t timeNs, int64_t weightNs, std::shared_ptr<const Stack> stack) {
  endWaiting();
  unsampledNs_ -= weightNs;
  stack_ = stack;
  const uint32_t flags = flagsOf(ThreadState::Running, stack.get());
  add({.kind = Kind::Sample, .name = flags, .startNs = timeNs, .endNs = timeNs + weightNs}, stack);
}

void SampledThread::addWaiting(ThreadState state, int64_t timeNs, int64_t weightNs) {
  const uint32_t flags = flagsOf(state, stack_.get());
  const bool goesOn = waiting_.name == flags && waitingStack_ == stack_ && waiting_.endNs >= timeNs;
  if (!goesOn || waiting_.endNs - waiting_.startNs > kLongestPieceNs) endWaiting();
  if (!waiting_.endNs) waiting_ = {.kind = Kind::Sample, .name = flags, .startNs = timeNs, .endNs = timeNs};
  waiting_.endNs += weightNs;
  waitingStack_ = stack_;
}

void SampledThread::endWaiting() {
  if (waiting_.endNs) add(std::exchange(waiting_, {}), waitingStack_);
}

void SampledThread::endRun(int64_t timeNs, ThreadState next) {
  if (!runSinceNs_) return;
  add({.kind = Kind::Run, .startNs = runSinceNs_, .endNs = timeNs, .detail = static_cast<uint32_t>(next)});
  runSinceNs_ = next == ThreadState::Running ? timeNs : 0;
}

void SampledThread::add(Record record, std::shared_ptr<const Stack> stack) {
  Writer& writer = process_.sampling.writer;
  if (record.startNs - namedAtNs_ > kLongestPieceNs) {
    const std::string name = File(folder_ + "comm").firstLine();
    if (!namedAtNs_ || (!name.empty() && name != name_))
      writer.add({.kind = Kind::SampledThread,
                  .startNs = record.startNs,
                  .endNs = record.startNs,
                  .id = tid_,
                  .detail = static_cast<uint32_t>(process_.pid)},
                 nullptr, name_ = name);
    namedAtNs_ = record.startNs;
  }
  record.id = tid_;
  writer.add(record, std::move(stack));
}

}  // namespace warpline
