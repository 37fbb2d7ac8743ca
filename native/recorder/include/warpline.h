/* Annotations for programs that Warpline records. C99 or C++, with GCC or Clang.
 *
 * There is nothing to link (but -ldl before glibc 2.34). `warpline record` loads libwarpline into the
 * program, and these functions find it there. In a program that is not being recorded they do nothing and
 * return 0. The library also exports each under its own name, for other languages.
 *
 * Any thread may call them. A signal handler may make ranges, marks and counters, and no other call.
 * Names are UTF-8, are copied, and are cut at 64 KiB.
 */
#ifndef WARPLINE_H
#define WARPLINE_H

#include <stddef.h>
#include <stdint.h>

/* Kinds of activity. All but the markers are enabled by default. */
enum {
  WARPLINE_API_CALLS = 1,
  WARPLINE_KERNELS = 2,
  WARPLINE_COPIES = 4, /* maps and migrations too */
  WARPLINE_FILLS = 8,
  WARPLINE_ANNOTATIONS = 16, /* ranges, marks and counters */
  WARPLINE_MEMORY_OBJECTS = 32,
  WARPLINE_CORRELATION = 64,
  WARPLINE_DEVICE_MARKERS = 128, /* barriers too */
  WARPLINE_SAMPLES = 256         /* of stacks; it must be enabled when the recording starts */
};

/* Each thread's two stacks of external ids. */
enum { WARPLINE_OP_STACK = 0, WARPLINE_ANNOTATION_STACK = 1 };

/* What a thread can be looked up by. */
enum { WARPLINE_BY_INDEX = 0, WARPLINE_BY_SYSTEM_ID = 1, WARPLINE_BY_SEQUENCE = 2, WARPLINE_BY_HANDLE = 3 };

/* An open range, or 0 if it is not being recorded. */
typedef uint64_t warpline_range;

typedef struct warpline_thread {
  uint64_t index;     /* among all threads of the process, from 0 */
  uint64_t system_id; /* as gettid() gives it; 0 until the thread has begun to run */
  int64_t sequence;   /* among the program's own threads, from 0; -1 for the recorder's */
  uint64_t handle;    /* its pthread_t, which is also what its std::thread::id holds */
  int64_t start_ns;
  int64_t end_ns; /* 0 while it lives */
  char name[64];  /* cut to fit, and ended by NUL */
} warpline_thread;

/* Opens a range on this thread. It shows at once, and is kept whole if it was enabled at this moment:
 *   warpline_range warpline_begin(const char* name);
 * Closes it. Closing 0, or closing one again, does nothing:
 *   void warpline_end(warpline_range range);
 *
 * The rest follow as F(result type, name, parameters, arguments) and, if they have no result,
 * as P(name, parameters,
 * arguments). */
/* clang-format off */
#define WARPLINE_FUNCTIONS(F, P)                                                                               \
  /* A range that is already over, with times from warpline_now. */                                            \
  P(warpline_add_range, (const char* name, int64_t start_ns, int64_t end_ns), (name, start_ns, end_ns))        \
  P(warpline_mark, (const char* name), (name))                                                                 \
  /* A sample of one of the process's counters. */                                                             \
  P(warpline_counter, (const char* name, double value), (name, value))                                         \
  /* Nanoseconds since the recording began. */                                                                 \
  F(int64_t, warpline_now, (void), ())                                                                         \
                                                                                                               \
  /* Until the pop, this thread's API calls and their device work are attributed to this id. Unless the */     \
  /* name is NULL, that time is also drawn, as an op or an annotation. */                                      \
  P(warpline_push, (int stack, uint64_t id, const char* name), (stack, id, name))                              \
  /* Popping an empty stack does nothing. */                                                                   \
  P(warpline_pop, (int stack), (stack))                                                                        \
                                                                                                               \
  P(warpline_name_thread, (const char* name), (name))                                                          \
  /* Returns 1 and fills `thread`, or 0. Of threads that have had the same id, it finds the latest. */         \
  F(int, warpline_find_thread, (int by, uint64_t id, warpline_thread* thread), (by, id, thread))               \
                                                                                                               \
  /* These act on the whole recording, in all its processes. */                                                \
  P(warpline_enable, (uint32_t activities), (activities))                                                      \
  P(warpline_disable, (uint32_t activities), (activities))                                                     \
  P(warpline_pause, (void), ())                                                                                \
  P(warpline_resume, (void), ())                                                                               \
  /* Forgets the events so far, and frees their share of the size limit. */                                    \
  P(warpline_clear, (void), ())                                                                                \
  /* The kinds that would be recorded now: none while paused, or outside the delay and the duration. */        \
  F(uint32_t, warpline_activities, (void), ())                                                                 \
  /* How many records found no room since the last clear. */                                                   \
  F(uint64_t, warpline_dropped, (void), ())
/* clang-format on */

#ifndef WARPLINE_LIBRARY

#ifdef __linux__
#include <dlfcn.h>
#include <string.h>
#endif

#define WARPLINE_FUNCTION_(type, name, parameters, arguments) \
  static type(*name##_found_) parameters;                     \
  static inline type name parameters { return name##_found_ ? name##_found_ arguments : 0; }
#define WARPLINE_PROCEDURE_(name, parameters, arguments) \
  static void(*name##_found_) parameters;                \
  static inline void name parameters {                   \
    if (name##_found_) name##_found_ arguments;          \
  }
WARPLINE_FUNCTIONS(WARPLINE_FUNCTION_, WARPLINE_PROCEDURE_)

/* A range that is switched off costs no call. The two top bits of the switches mean paused and stopped. */
static const uint32_t warpline_off_ = 0;
static const uint32_t* warpline_switches_ = &warpline_off_;
static warpline_range (*warpline_begin_found_)(const char*);
static void (*warpline_end_found_)(warpline_range);

static inline warpline_range warpline_begin(const char* name) {
  const uint32_t switches = __atomic_load_n(warpline_switches_, __ATOMIC_RELAXED);
  return (switches & (0xc0000000u | WARPLINE_ANNOTATIONS)) == WARPLINE_ANNOTATIONS
             ? warpline_begin_found_(name)
             : 0;
}

static inline void warpline_end(warpline_range range) {
  if (range) warpline_end_found_(range);
}

#ifdef __linux__
#define WARPLINE_FIND_PROCEDURE_(name, parameters, arguments) \
  symbol = dlsym(program, #name);                             \
  memcpy(&name##_found_, &symbol, sizeof symbol);
#define WARPLINE_FIND_FUNCTION_(type, name, parameters, arguments) WARPLINE_FIND_PROCEDURE_(name, , )

/* It runs before the constructors of static objects, so that they can be annotated too. */
__attribute__((constructor(101))) static void warpline_find_library_(void) {
  void* program = dlopen(NULL, RTLD_LAZY);
  void* symbol;
  const uint32_t* (*find_switches)(void);
  if (program && (symbol = dlsym(program, "warpline_find_switches"))) {
    memcpy(&find_switches, &symbol, sizeof symbol);
    WARPLINE_FIND_PROCEDURE_(warpline_begin, , )
    WARPLINE_FIND_PROCEDURE_(warpline_end, , )
    WARPLINE_FUNCTIONS(WARPLINE_FIND_FUNCTION_, WARPLINE_FIND_PROCEDURE_)
    if (find_switches()) warpline_switches_ = find_switches();
  }
  dlerror();
}
#endif

#ifdef __cplusplus
namespace {

/* A range that lasts as long as the object. */
class WarplineScope {
 public:
  explicit WarplineScope(const char* name) : range_(warpline_begin(name)) {}
  ~WarplineScope() { warpline_end(range_); }
  WarplineScope(const WarplineScope&) = delete;
  WarplineScope& operator=(const WarplineScope&) = delete;

 private:
  warpline_range range_;
};

} /* namespace */
#endif

#endif /* WARPLINE_LIBRARY */
#endif /* WARPLINE_H */
