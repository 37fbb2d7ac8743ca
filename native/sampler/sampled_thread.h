#pragma once

#include "perf_ring.h"
#include "sampled_process.h"

namespace warpline {

// Samples one thread. While it runs, the kernel samples it once in each period of its CPU time. While it does
// not, the sampler's own ticks do, once in each period of the clock. Every sample thus stands for one period.
class SampledThread : PerfRing::Listener {
 public:
  SampledThread(SampledProcess& process, pid_t tid);
  virtual ~SampledThread();

  // `weightNs` is the time until the next tick, plus that of any missed ticks. Returns false once the thread
  // has ended.
  bool tick(int64_t tickNs, int64_t weightNs);

  // For when its ring is ready, or has been hung up.
  void drain(bool hasEnded);

 private:
  void onSample(int64_t timeNs, int64_t weightNs, const Registers& registers,
                std::span<const char> stack) override;
  void onSwitchIn(int64_t timeNs) override;
  void onSwitchOut(int64_t timeNs, bool isPreempted) override;
  void onCodeMapped() override { process_.space.markChanged(); }

  void tickWithRing(int64_t tickNs, int64_t weightNs);
  bool tickWithoutRing(int64_t tickNs, int64_t weightNs);
  void noteWaking();
  void openRing(bool isRunning, int64_t timeNs);

  enum class Look { Running, Asleep, Gone };
  Look look();

  void addRunning(int64_t timeNs, int64_t weightNs, std::shared_ptr<const Stack> stack);
  void addWaiting(ThreadState state, int64_t timeNs, int64_t weightNs);
  void endWaiting();
  void endRun(int64_t timeNs, ThreadState next);
  void add(Record record, std::shared_ptr<const Stack> stack = nullptr);

  SampledProcess& process_;
  const uint32_t tid_;
  const std::string folder_;
  const File schedule_{folder_ + "schedstat"};
  const File systemCall_{folder_ + "syscall"};
  std::string name_;
  int64_t namedAtNs_ = 0;

  std::unique_ptr<PerfRing> ring_;
  bool hasAskedForRing_ = false;
  bool wakesSampler_ = false;

  ThreadState state_ = ThreadState::Running;
  int64_t stateSinceNs_ = 0;
  // The start of the run that is not written yet, or 0.
  int64_t runSinceNs_ = 0;
  // CPU time that no sample stands for yet.
  int64_t unsampledNs_ = 0;
  std::string lastSchedule_;

  // Where it was seen last, and whether it has slept there ever since.
  std::shared_ptr<const Stack> stack_;
  bool isStillAsleep_ = false;
  // Equal samples of a waiting thread are written as one.
  Record waiting_{};
  std::shared_ptr<const Stack> waitingStack_;
};

}  // namespace warpline
