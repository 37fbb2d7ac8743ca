// The C library's functions that the recorder stands in front of, to see threads and processes come and go.
#include <dlfcn.h>
#include <semaphore.h>
#include <signal.h>
#include <threads.h>
#include <unistd.h>

#include <cerrno>

#include "process.h"

namespace warpline {
namespace {

template <typename Function>
Function* following(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

using Routine = void* (*)(void*);
using Create = int(pthread_t*, const pthread_attr_t*, Routine, void*);

constinit thread_local bool tIsAdopting = false;

struct Start {
  Thread& thread;
  Routine routine;
  void* argument;
  sem_t isListed;
};

void* runThread(void* pointer) {
  Start* start = static_cast<Start*>(pointer);
  const Routine routine = start->routine;
  void* const argument = start->argument;
  int cancelState;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState);
  while (sem_wait(&start->isListed)) continue;
  enterThread(start->thread);
  delete start;
  pthread_setcancelstate(cancelState, nullptr);
  return routine(argument);
}

int createThread(pthread_t* handle, const pthread_attr_t* attributes, Routine routine, void* argument,
                 bool isOwn) {
  static Create* const create = following<Create>("pthread_create");
  if (!attach()) return create(handle, attributes, routine, argument);
  Start* start = new Start{gProcess->threads->add(isOwn || tIsAdopting, tThread), routine, argument, {}};
  sem_init(&start->isListed, 0, 0);
  const int error = create(handle, attributes, runThread, start);
  // The new thread waits for this, since it may free the memory that holds its handle.
  gProcess->threads->created(start->thread, error ? nullptr : handle);
  if (error)
    delete start;
  else
    sem_post(&start->isListed);
  return error;
}

// Found ahead of time, since dlsym is not safe in a signal handler or in a child of vfork.
void (*const followingExit)(int) = following<void(int)>("_exit");

}  // namespace

bool startOwnThread(pthread_t& handle, const char* name, Routine routine, void* argument) {
  // It must never take a signal that is meant for the program.
  sigset_t all, kept;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &kept);
  const bool hasStarted = !createThread(&handle, nullptr, routine, argument, true);
  pthread_sigmask(SIG_SETMASK, &kept, nullptr);
  if (hasStarted) pthread_setname_np(handle, name);
  return hasStarted;
}

void adoptThreadsOf(void (*work)()) {
  sigset_t all, kept;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &kept);
  tIsAdopting = true;
  work();
  tIsAdopting = false;
  pthread_sigmask(SIG_SETMASK, &kept, nullptr);
}

}  // namespace warpline

#pragma GCC visibility push(default)
extern "C" {

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  return warpline::createThread(handle, attributes, routine, argument, false);
}

// The C library's own goes straight to its internals. A C11 thread is a pthread whose result is an int.
int thrd_create(thrd_t* handle, thrd_start_t routine, void* argument) {
  using Start = std::pair<thrd_start_t, void*>;
  const auto run = [](void* pointer) {
    const Start start = *static_cast<Start*>(pointer);
    delete static_cast<Start*>(pointer);
    return reinterpret_cast<void*>(intptr_t{start.first(start.second)});
  };
  Start* start = new Start(routine, argument);
  const int error = pthread_create(handle, nullptr, run, start);
  if (error) delete start;
  return !error ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}

int pthread_setname_np(pthread_t handle, const char* name) noexcept {
  static const auto setName = warpline::following<int(pthread_t, const char*)>("pthread_setname_np");
  const int error = setName(handle, name);
  if (!error && warpline::attach()) warpline::gProcess->threads->rename(handle, name);
  return error;
}

void _exit(int status) {
  warpline::endProcess();
  (warpline::followingExit ? warpline::followingExit : warpline::following<void(int)>("_exit"))(status);
  __builtin_unreachable();
}

void _Exit(int status) noexcept { _exit(status); }
}
#pragma GCC visibility pop
