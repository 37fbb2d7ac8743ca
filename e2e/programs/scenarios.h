// A program of several scenarios, of which its first argument picks one. The second is a number for it.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#define CHECK(condition) \
  ((condition) ? void() : (fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition), _exit(3)))

struct Scenario {
  std::string_view name;
  void (*run)(long number);
};

inline int runScenario(int argc, char** argv, std::initializer_list<Scenario> scenarios) {
  for (const Scenario& scenario : scenarios) {
    if (argc < 2 || scenario.name != argv[1]) continue;
    scenario.run(argc > 2 ? atol(argv[2]) : 0);
    return 0;
  }
  fprintf(stderr, "no such scenario\n");
  return 2;
}
