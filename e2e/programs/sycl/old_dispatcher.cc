// Stands in for an XPTI dispatcher that lacks the newer functions: it announces two streams to a subscriber.
#include <dlfcn.h>

#include "../scenarios.h"

int main() {
  void* subscriber = dlopen(getenv("XPTI_SUBSCRIBERS"), RTLD_NOW);
  CHECK(subscriber && dlsym(subscriber, "xptiTraceFinish"));
  const auto announce = reinterpret_cast<void (*)(unsigned, unsigned, const char*, const char*)>(
      dlsym(subscriber, "xptiTraceInit"));
  for (const char* stream : {"sycl", "sycl.experimental.buffer"}) announce(0, 1, "0.1", stream);
  puts("ran on");
}
