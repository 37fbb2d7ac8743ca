#include "state.h"

#include <map>
#include <mutex>
#include <set>
#include <string>

namespace warpline::nvtx {
namespace {

struct State {
  // Never held during a call to the recorder, which also locks for a fork.
  std::mutex mutex;
  std::set<std::string, std::less<>> texts;
  std::map<std::pair<Domain, uint32_t>, const char*> categories;
  std::map<RangeId, Handle> ranges;
  RangeId lastRange = 0;
};

// Never destroyed, since the program's own destructors still annotate.
State& gState = *new State;

__attribute__((constructor)) void lockForForks() {
  const auto unlock = [] { gState.mutex.unlock(); };
  pthread_atfork([] { gState.mutex.lock(); }, unlock, unlock);
}

}  // namespace

const char* keep(const char* text) {
  const std::lock_guard lock(gState.mutex);
  return gState.texts.emplace(text).first->c_str();
}

void nameCategory(Domain domain, uint32_t category, const char* name) {
  const char* kept = keep(name);
  const std::lock_guard lock(gState.mutex);
  gState.categories[{domain, category}] = kept;
}

const char* categoryName(Domain domain, uint32_t category) {
  const std::lock_guard lock(gState.mutex);
  const auto found = gState.categories.find({domain, category});
  return found == gState.categories.end() ? nullptr : found->second;
}

RangeId holdRange(Handle record) {
  const std::lock_guard lock(gState.mutex);
  ++gState.lastRange;
  if (record) gState.ranges.emplace(gState.lastRange, record);
  return gState.lastRange;
}

Handle takeRange(RangeId id) {
  const std::lock_guard lock(gState.mutex);
  const auto range = gState.ranges.extract(id);
  return range ? range.mapped() : 0;
}

}  // namespace warpline::nvtx
