#include "profiling.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace warpline::opencl {
namespace {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (const auto item : std::views::split(text, separator)) items.emplace_back(item.begin(), item.end());
  return items;
}

const char* variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

}  // namespace

const Profiling* gProfiling = nullptr;

// SYCL's names are C++ types, deep within which is the word that the program gave.
bool Profiling::chooses(const std::string& kernel) const {
  std::string words = kernel;
  std::ranges::replace_if(
      words, [](unsigned char letter) { return !isalnum(letter) && letter != '_'; }, ' ');
  return kernels.empty() || std::ranges::any_of(kernels, [&](const std::string& pattern) {
           return pattern == kernel || !fnmatch(pattern.c_str(), kernel.c_str(), 0) ||
                  (' ' + words + ' ').find(' ' + pattern + ' ') != words.npos;
         });
}

void readProfiling() {
  Profiling profiling{variable("WARPLINE_COUNTERS"),
                      {},
                      split(variable("WARPLINE_KERNELS"), '\n'),
                      static_cast<uint32_t>(atol(variable("WARPLINE_MAX_KERNELS"))),
                      *variable("WARPLINE_SINGLE_PASS") == '1'};
  for (const std::string& pass : split(profiling.counters, ';')) profiling.passes.push_back(split(pass, ','));
  std::ranges::replace(profiling.counters, ';', ',');
  if (!profiling.passes.empty()) gProfiling = new Profiling(std::move(profiling));
}

}  // namespace warpline::opencl
