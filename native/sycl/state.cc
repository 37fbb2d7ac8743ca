#include "state.h"

namespace warpline::sycl {

// Never destroyed, since the program's own destructors still notify.
State& state() {
  static State* current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new State; });
    return new State;
  }();
  return *current;
}

}  // namespace warpline::sycl
