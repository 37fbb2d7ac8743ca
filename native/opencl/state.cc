#include "state.h"

namespace warpline::opencl {

// Never destroyed, since the program's own destructors still make calls.
State& state() {
  static State* current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new State; });
    return new State;
  }();
  return *current;
}

}  // namespace warpline::opencl
