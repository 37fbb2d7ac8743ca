// The recorder's state in one process, from when it is loaded through forks to the exit.
#pragma once

#include "thread_table.h"

namespace warpline {

// Never destroyed, since other threads run on while the process exits.
struct Process {
  Spool spool;
  Definitions definitions{spool};
  // A forked child gets a new one.
  ThreadTable* threads = nullptr;
  Record* record = nullptr;
  uint32_t key = 0;
  pid_t pid = 0;
  uint32_t forks = 0;
  pthread_key_t threadEnd;
};

// Null unless the program is being recorded.
extern constinit Process* gProcess;

extern constinit thread_local Thread* tThread __attribute__((tls_model("initial-exec")));

// Joins the recording that the environment names. Other libraries' constructors can need it before ours runs.
Process* attach();

void enterThread(Thread& thread);

// Threads that pthread_create did not start are first seen here.
inline Thread& currentThread() {
  if (!tThread) enterThread(gProcess->threads->add(false));
  return *tThread;
}

void endProcess();

}  // namespace warpline
