// Loads a program as Python loads PyTorch: after it has started, and into no global scope.
#include <dlfcn.h>

#include "../scenarios.h"

int main(int argc, char** argv) {
  void* program = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  CHECK(program);
  return reinterpret_cast<int (*)(int, char**)>(dlsym(program, "main"))(argc - 1, argv + 1);
}
