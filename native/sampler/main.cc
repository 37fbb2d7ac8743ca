// Samples the stacks of a recorded program from outside it, into the recording that the environment names.
//
//   warpline-sampler RATE     until SIGTERM, or until the recording or the program ends
//   warpline-sampler --probe  prints why running threads would get no native stacks, if they would not
#include <libelf.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include "../recorder/clock.h"
#include "../recorder/include/warpline.h"
#include "process_tree.h"
#include "varying_period.h"

namespace warpline {
namespace {

constexpr int64_t kFlushNs = 25'000'000;

// After a longer time without a tick, as in a job that was suspended, the rest is left without samples.
constexpr int64_t kMaxMissedNs = 250'000'000;

volatile sig_atomic_t gIsOver = false;

// The program's pipes must not stay open here, and a signal for the whole job is the program's.
void standApart() {
  for (const int descriptor : numbersIn("/proc/self/fd")) {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_IGN);
  signal(SIGTERM, [](int) { gIsOver = true; });
  rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files)) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// From Linux 6.12 on, a thread that asks for a short time slice gets a busy core sooner when it wakes.
void askToWakePromptly() {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t sliceNs, deadlineNs, periodNs;
  } request{.size = sizeof request, .nice = getpriority(PRIO_PROCESS, 0), .sliceNs = 200'000};
  syscall(SYS_sched_setattr, 0, &request, 0);
}

bool isWanted(const Header& header) {
  const int64_t timeNs = nowNs(header);
  return (header.switches & (WARPLINE_SAMPLES | kPaused)) == WARPLINE_SAMPLES && timeNs >= header.fromNs &&
         timeNs < header.untilNs;
}

void tickEvery(const File& timer, int64_t periodNs, int64_t lastTickNs) {
  const auto spec = [](int64_t ns) { return timespec{ns / 1'000'000'000, ns % 1'000'000'000}; };
  const itimerspec ticks{.it_interval = spec(periodNs), .it_value = spec(lastTickNs + periodNs)};
  timerfd_settime(timer, TFD_TIMER_ABSTIME, &ticks, nullptr);
}

void sample(Spool& spool, int64_t periodNs) {
  const Header& header = spool.header();
  const File poller(epoll_create1(EPOLL_CLOEXEC)), timer(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK));
  int64_t tickNs = readClock(CLOCK_MONOTONIC), flushedNs = tickNs;
  VaryingPeriod period(periodNs);
  tickEvery(timer, period.ns(), tickNs);
  epoll_event events[64] = {{.events = EPOLLIN}};
  epoll_ctl(poller, EPOLL_CTL_ADD, timer, events);

  Writer writer(spool);
  askToWakePromptly();
  const Sampling sampling{writer, periodNs, poller};
  ProcessTree tree(header.programPid, sampling);
  tree.tick(tickNs, periodNs, isWanted(header));
  while (!gIsOver && !(header.switches & kStopped)) {
    const int count = epoll_wait(poller, events, std::size(events), tree.followCollections() ? 1 : -1);
    for (const epoll_event& event : std::span(events, std::max(0, count))) {
      if (event.data.ptr) static_cast<SampledThread*>(event.data.ptr)->drain(event.events & EPOLLHUP);
    }
    int64_t expired;
    if (read(timer, &expired, sizeof expired) < 0) continue;
    tickNs += expired * period.ns();
    const int64_t missedNs = std::min((expired - 1) * period.ns(), kMaxMissedNs);
    period.countSample();
    if (period.isChangeDue()) {
      period.change();
      tickEvery(timer, period.ns(), tickNs);
    }
    if (!tree.tick(tickNs, missedNs + period.ns(), isWanted(header))) return;
    if (tickNs - flushedNs < kFlushNs) continue;
    writer.flush();
    flushedNs = tickNs;
  }
}

}  // namespace
}  // namespace warpline

int main(int count, char** words) {
  using namespace warpline;
  if (count == 2 && !strcmp(words[1], "--probe")) {
    std::string refusal;
    PerfRing::open(getpid(), 1'000'000, refusal);
    return fputs(refusal.c_str(), stdout) < 0;
  }
  const char* path = getenv("WARPLINE_RECORDING");
  if (count != 2 || atoi(words[1]) <= 0 || !path) return 2;
  standApart();
  static Spool spool;
  if (spool.join(path, getenv("WARPLINE_RECORDING_KEY")) || elf_version(EV_CURRENT) == EV_NONE) return 1;
  // A process that Warpline did not start would otherwise be sampled for ever, if Warpline is killed.
  if (spool.header().isAttached) prctl(PR_SET_PDEATHSIG, SIGTERM);
  // The sampler starts first, so that the program can allow it to read its memory.
  for (const pid_t parent = getppid(); !std::atomic_ref(spool.header().programPid); usleep(200)) {
    if (gIsOver || getppid() != parent) return 0;
  }
  sample(spool, 1'000'000'000 / atoi(words[1]));
}
