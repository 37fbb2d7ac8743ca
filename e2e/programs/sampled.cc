// Scenarios for the sampler. Each spends about a quarter of a second in the places that the tests look for.
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

static volatile double sink;

static double cpuSeconds() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

namespace work {

template <class Number>
[[gnu::always_inline]] inline void inlined(Number turns) {
  while (turns--) sink = sink * 1.0000001 + 1e-9;  // inlined
}

[[gnu::noinline]] void spin(double seconds) {
  for (const double until = cpuSeconds() + seconds; cpuSeconds() < until;) inlined(100'000);
}

}  // namespace work

// Its frame's size is not fixed, so it can only be left through its frame pointer.
[[gnu::noinline]] void sleepWithFramePointer(int bytes) {
  char* secret = static_cast<char*>(alloca(bytes));
  for (int at = 0; at < bytes; ++at) static_cast<volatile char*>(secret)[at] = "secret-"[at % 7] ^ 0x20;
  usleep(250'000);
  sink = secret[0];
}

[[gnu::noinline]] void readInKernel() {
  static char bytes[16 << 20];
  const int file = open("/dev/urandom", O_RDONLY);
  for (const double until = cpuSeconds() + 0.25; cpuSeconds() < until;)
    sink = read(file, bytes, sizeof bytes);
}

// The second library gets the addresses of the first.
[[gnu::noinline]] void runPlugin(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  const auto run = reinterpret_cast<void (*)()>(dlsym(library, "run"));
  for (const double until = cpuSeconds() + 0.25; cpuSeconds() < until;) run();
  dlclose(library);
}

// The thread wakes after a quarter of a second, while a real-time thread holds its core for another quarter.
[[gnu::noinline]] void wakeInCrowd() {
  work::spin(0.05);
  const std::jthread rival([] {
    usleep(5000);
    const sched_param lowest{.sched_priority = 1};
    sched_setscheduler(0, SCHED_FIFO, &lowest);
    work::spin(0.5);
  });
  usleep(250'000);
}

static int64_t nowNs() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

template <int Half>
[[gnu::noinline]] void spinUntil(int64_t timeNs) {
  while (nowNs() < timeNs) work::inlined(1000 + Half);
}

template <int Half>
[[gnu::noinline]] void sleepUntil(int64_t timeNs) {
  const timespec time{timeNs / 1'000'000'000, timeNs % 1'000'000'000};
  sink = clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr) + Half;
}

// For a second and a half, calls each function for half of every period.
static void keepStep(int rate, void (*first)(int64_t), void (*second)(int64_t)) {
  const int64_t periodNs = 1'000'000'000 / rate, startNs = nowNs();
  for (int64_t timeNs = startNs; timeNs < startNs + 1'500'000'000; timeNs += periodNs)
    first(timeNs + periodNs / 2), second(timeNs + periodNs);
}

// As many containers do.
static void forbidPerfEvents() {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                         BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
                         BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(rules), rules};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

int main(int count, char** words) {
  const std::string scenario = words[1];
  if (scenario == "mixed") {
    work::spin(0.25);
    sleepWithFramePointer(64 * count);
    readInKernel();
  }
  for (int at = 2; scenario == "plugins" && at < count; ++at) runPlugin(words[at]);
  if (scenario == "threads") {
    std::vector<std::jthread> threads;
    for (int made = 0; made < atoi(words[2]); ++made) threads.emplace_back(work::spin, atof(words[3]));
  }
  if (scenario == "turns") {
    const int64_t startNs = nowNs();
    work::inlined(atol(words[2]));
    printf("%f\n", (nowNs() - startNs) / 1e9);
  }
  if (scenario == "in-step") {
    keepStep(atoi(words[2]), spinUntil<1>, spinUntil<2>);
    keepStep(atoi(words[2]), sleepUntil<1>, sleepUntil<2>);
  }
  if (scenario == "crowded") wakeInCrowd();
  if (scenario == "hang") pause();
  if (scenario == "without-perf") forbidPerfEvents(), execvp(words[2], words + 2);
}
