#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <threads.h>
#include <warpline.h>

#include <bit>
#include <cerrno>
#include <cmath>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "scenarios.h"

namespace {

void ranges(const char* name, long count) {
  for (long i = 0; i < count; ++i) WarplineScope scope(name);
}

void onThreads(int count, auto work) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
}

void basics(long) {
  warpline_name_thread("trainer");
  WarplineScope outer("outer");
  char name[32];
  for (int i = 0; i < 3; ++i) {
    snprintf(name, sizeof name, "step %d", i);
    WarplineScope inner(name);
    warpline_counter("loss", 1.5 - i);
  }
  warpline_counter("loss", NAN);
  warpline_mark("<b>é</b>\n\"\xff");
  warpline_mark(std::string(100'000, 'x').c_str());
  warpline_mark(nullptr);
  warpline_pop(WARPLINE_OP_STACK);
  warpline_push(7, 1, "no such stack");

  const warpline_range twice = warpline_begin("closed twice");
  warpline_end(twice);
  usleep(50'000);
  warpline_end(twice);

  // The recorder needs no descriptor to stay open, and leaves errno alone.
  for (int file = 3; file < 1024; ++file) close(file);
  errno = EDOM;
  ranges("after close", 5000);
  CHECK(errno == EDOM);
}

void switches(long) {
  const warpline_range kept = warpline_begin("begun while on");
  warpline_disable(WARPLINE_ANNOTATIONS);
  CHECK(!(warpline_activities() & WARPLINE_ANNOTATIONS));
  const warpline_range left = warpline_begin("begun while off");
  warpline_end(kept);
  warpline_enable(WARPLINE_ANNOTATIONS);
  warpline_end(left);
  warpline_pause();
  CHECK(!warpline_activities());
  warpline_mark("paused");
  warpline_resume();
  warpline_mark("resumed");
}

void flood(long count) {
  onThreads(4, [&](int) { ranges("flood", count); });
  printf("%lu\n", warpline_dropped());
}

void clear(long count) {
  WarplineScope stale("open across the clear");
  ranges("before", count);
  CHECK(warpline_dropped() > 0);
  warpline_clear();
  ranges("after", 1000);
}

void clearWhileBusy(long count) {
  onThreads(3, [&](int index) {
    for (int round = 0; round < 20; ++round) index ? ranges("busy", count) : warpline_clear();
  });
  warpline_clear();
  ranges("after", 10);
}

// Prints the time before and after each mark.
void ticks(long milliseconds) {
  for (int tick = 0; warpline_now() < milliseconds * 1'000'000; ++tick) {
    const int64_t beforeNs = warpline_now();
    warpline_mark(std::to_string(tick).c_str());
    printf("%d %ld %ld\n", tick, beforeNs, warpline_now());
    usleep(2000);
  }
}

void wallClock(long) {
  timespec before, after;
  clock_gettime(CLOCK_REALTIME, &before);
  warpline_mark("now");
  clock_gettime(CLOCK_REALTIME, &after);
  printf("%ld%09ld %ld%09ld\n", before.tv_sec, before.tv_nsec, after.tv_sec, after.tv_nsec);
}

warpline_thread find(int by, uint64_t id) {
  warpline_thread thread;
  CHECK(warpline_find_thread(by, id, &thread));
  return thread;
}

void lookups(long) {
  const warpline_thread main = find(WARPLINE_BY_HANDLE, pthread_self());
  CHECK(main.index == 0 && main.sequence == 0 && main.system_id == static_cast<uint64_t>(getpid()));

  // A thread that cannot be created takes no number. The sanitizers' own lists do not survive that.
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
  pthread_t never;
  pthread_attr_t impossible;
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 60);
  CHECK(pthread_create(
      &never, &impossible, [](void*) -> void* { return nullptr; }, nullptr));
#endif

  for (int64_t sequence = 1; sequence <= 3; ++sequence) {
    std::latch isListed(1);
    uint64_t systemId = 0;
    std::thread thread([&] {
      isListed.wait();
      systemId = gettid();
      if (sequence == 1) warpline_name_thread("named");
      if (sequence == 2) pthread_setname_np(pthread_self(), "by pthread");
      if (sequence == 3) pthread_exit(nullptr);
    });
    const warpline_thread alive = find(WARPLINE_BY_HANDLE, std::bit_cast<uint64_t>(thread.get_id()));
    CHECK(alive.sequence == sequence && alive.handle == thread.native_handle() && !alive.end_ns);
    isListed.count_down();
    thread.join();
    for (const warpline_thread& ended :
         {find(WARPLINE_BY_INDEX, alive.index), find(WARPLINE_BY_SEQUENCE, sequence),
          find(WARPLINE_BY_SYSTEM_ID, systemId), find(WARPLINE_BY_HANDLE, alive.handle)}) {
      CHECK(ended.index == alive.index && ended.system_id == systemId && ended.end_ns > ended.start_ns);
      printf("%s", ended.name);
    }
    printf(" %lu\n", systemId);
  }
  warpline_thread thread;
  CHECK(!warpline_find_thread(WARPLINE_BY_SEQUENCE, 4, &thread) && !warpline_find_thread(9, 0, &thread));
  warpline_mark("done");
}

void c11(long) {
  thrd_t thread;
  int result = 0;
  CHECK(thrd_create(
            &thread, [](void*) { return prctl(PR_SET_NAME, "by prctl") - 7; }, nullptr) == thrd_success);
  CHECK(thrd_join(thread, &result) == thrd_success && result == -7);
}

void lifetimes(long) {
  std::thread([] {
    warpline_add_range("starts too early", 1, warpline_now());
    warpline_add_range("ends too late", warpline_now(), warpline_now() + 60'000'000'000);
    warpline_begin("left open");
    usleep(300'000);
  }).join();

  static std::latch isRunning(1);
  std::thread([] {
    warpline_begin("outlives main");
    isRunning.count_down();
    for (;;) pause();
  }).detach();
  isRunning.wait();
  usleep(100'000);
}

void manyThreads(long count) {
  for (long first = 0; first < count; first += 10) {
    onThreads(10, [&](int i) { WarplineScope scope(std::to_string(first + i + 1).c_str()); });
  }
}

// It needs a pid namespace of its own.
void reusedIds(long) {
  for (const char* name : {"first", "second"}) {
    FILE* last = fopen("/proc/sys/kernel/ns_last_pid", "w");
    CHECK(last && fputs("499", last) >= 0 && !fclose(last));
    std::thread([&] { WarplineScope scope(name); }).join();
    usleep(20'000);
  }
  CHECK(find(WARPLINE_BY_SYSTEM_ID, 500).sequence == 2);
}

void awaitChild(pid_t child, int expected = 0) {
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == expected);
}

void forks(long) {
  const warpline_range inherited = warpline_begin("parent");
  char self[] = "/proc/self/exe", scenario[] = "child";
  char* const command[] = {self, scenario, nullptr};
  for (const std::string_view how : {"forked", "executed", "killed"}) {
    const pid_t child = fork();
    if (child) {
      awaitChild(child, how == "killed" ? SIGKILL : 0);
      continue;
    }
    warpline_end(inherited);
    CHECK(find(WARPLINE_BY_INDEX, 0).system_id == static_cast<uint64_t>(getpid()));
    ranges(how.data(), 100);
    if (how == "executed") execv(self, command);
    if (how == "killed") raise(SIGKILL);
    _exit(0);
  }
  pid_t spawned;
  CHECK(!posix_spawn(&spawned, self, nullptr, nullptr, command, environ));
  awaitChild(spawned);
  warpline_mark("children are done");
  warpline_end(inherited);
}

void killed(long count) {
  warpline_begin("open at the kill");
  onThreads(2, [&](int) { ranges("complete", count); });
  ranges("complete", count);
  raise(SIGKILL);
}

// Until it is ended, or its time is up.
void steady(long milliseconds) {
  puts("running");
  fflush(stdout);
  for (long round = 0; round < milliseconds; ++round) {
    ranges("steady", 10);
    usleep(1000);
  }
  puts("finished");
}

}  // namespace

int main(int argc, char** argv) {
  return runScenario(argc, argv,
                     {{"basics", basics},
                      {"switches", switches},
                      {"flood", flood},
                      {"clear", clear},
                      {"clear-while-busy", clearWhileBusy},
                      {"ticks", ticks},
                      {"wall-clock", wallClock},
                      {"lookups", lookups},
                      {"c11", c11},
                      {"lifetimes", lifetimes},
                      {"many-threads", manyThreads},
                      {"reused-ids", reusedIds},
                      {"forks", forks},
                      {"child", [](long) { ranges("child", 10); }},
                      {"killed", killed},
                      {"steady", steady}});
}
