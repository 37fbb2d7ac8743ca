#include "process.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "clock.h"

namespace warpline {

constinit Process* gProcess = nullptr;
constinit thread_local Thread* tThread = nullptr;
constinit thread_local bool tIsBusy = false;

namespace {

void beginProcess(Process& process, bool isForked) {
  Header& header = process.spool.header();
  Definitions& definitions = process.definitions;
  // Under Yama, only a process's ancestors may read its memory, unless it names another process.
  if (const int kept = errno; header.samplerPid && prctl(PR_SET_PTRACER, header.samplerPid)) errno = kept;
  process.pid = getpid();
  process.key = ++header.lastKey;
  const Arg args[] = {{definitions.idOf("forked"), ArgType::Unsigned, false, isForked}};
  process.record = definitions.add({.kind = Kind::Process,
                                    .isOpen = true,
                                    .name = definitions.idOf(program_invocation_short_name),
                                    .startNs = nowNs(header),
                                    .id = process.key,
                                    .detail = static_cast<uint32_t>(process.pid)},
                                   args);
  process.threads = new ThreadTable(definitions, header, process.key);
  enterThread(process.threads->add(false));
}

// The one thread that lives on is the child's main thread. It keeps its stacks of external ids.
void continueInChild() {
  gProcess->definitions.unlockAfterFork(true);
  const Busy busy;
  ++gProcess->forks;
  std::unique_ptr<ThreadWriter> writer = tThread ? std::move(tThread->writer) : nullptr;
  if (writer) writer->forgetBlocks();
  beginProcess(*gProcess, true);
  if (writer) tThread->writer = std::move(writer);
}

// It waits for a second round of destructors, so that those of the program's own keys fall within the
// lifetime.
void leaveThread(void* value) {
  if (value == gProcess)
    gProcess->threads->end(*tThread);
  else
    pthread_setspecific(gProcess->threadEnd, gProcess);
}

void join() {
  const char* path = secure_getenv("WARPLINE_RECORDING");
  if (!path) return;
  auto process = std::make_unique<Process>();
  if (process->spool.join(path, secure_getenv("WARPLINE_RECORDING_KEY")) ||
      pthread_key_create(&process->threadEnd, leaveThread))
    return;
  gProcess = process.release();
  // The window shows the program's output through a file, to which stdio would write only now and then.
  if (gProcess->spool.header().flushesLines) setvbuf(stdout, nullptr, _IOLBF, 0);
  beginProcess(*gProcess, false);
  pthread_atfork([] { gProcess->definitions.lockForFork(); },
                 [] { gProcess->definitions.unlockAfterFork(false); }, continueInChild);
  // Unlike atexit's, this handler is tied to no library, so it runs after the destructors of them all.
  on_exit([](int, void*) { endProcess(); }, nullptr);
}

__attribute__((constructor)) void attachWhenLoaded() { attach(); }

}  // namespace

Process* attach() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, join);
  return gProcess;
}

void enterThread(Thread& thread) {
  const Busy busy;
  // Made now, since the thread's first event may be in a signal handler.
  thread.writer = std::make_unique<ThreadWriter>();
  tThread = &thread;
  gProcess->threads->start(thread);
  pthread_setspecific(gProcess->threadEnd, &thread);
}

// A child of vfork shares this memory, and is not this process.
void endProcess() {
  if (gProcess && gProcess->record && gProcess->pid == getpid()) {
    gProcess->record->close(nowNs(gProcess->spool.header()));
  }
}

}  // namespace warpline
