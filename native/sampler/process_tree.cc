#include "process_tree.h"

#include "../recorder/clock.h"

namespace warpline {
namespace {

// A search runs this often even if no new id shows, since a sandbox can hide that.
constexpr int64_t kSearchNs = 500'000'000;

// On a machine that makes processes all the time, searches get one part in so many of the sampler's time.
constexpr int64_t kRestFactor = 50;

}  // namespace

bool ProcessTree::tick(int64_t tickNs, int64_t weightNs, bool isOn) {
  const std::string load = loadAverage_.firstLine();
  const std::string lastId = load.substr(load.rfind(' ') + 1);
  if (isOn != wasOn_ ||
      tickNs - searchedAtNs_ > (lastId == lastId_ ? kSearchNs : kRestFactor * searchCostNs_)) {
    const int64_t spentNs = readClock(CLOCK_THREAD_CPUTIME_ID);
    const bool isFirst = strangers_.empty();
    findProcesses();
    findThreads(isOn);
    searchCostNs_ = isFirst ? 0 : readClock(CLOCK_THREAD_CPUTIME_ID) - spentNs;
    searchedAtNs_ = tickNs;
    lastId_ = lastId;
    wasOn_ = isOn;
  }
  for (auto& [pid, member] : members_) {
    for (auto thread = member.threads.begin(); thread != member.threads.end();)
      thread = thread->second.tick(tickNs, weightNs) ? std::next(thread) : member.threads.erase(thread);
  }
  return !members_.empty();
}

bool ProcessTree::followCollections() {
  bool goesOn = false;
  for (auto& [pid, member] : members_) goesOn |= member.process.followCollection();
  return goesOn;
}

void ProcessTree::findProcesses() {
  std::unordered_set<pid_t> strangers;
  std::map<pid_t, pid_t> parents;
  for (const pid_t pid : numbersIn("/proc")) {
    if (strangers_.contains(pid))
      strangers.insert(pid);
    else if (!members_.contains(pid))
      sscanf(statFields(procPath(pid, "stat")).c_str(), "%*c %d", &parents[pid]);
  }
  // A child can have a lower id than its parent.
  const auto adopt = [&](const std::pair<const pid_t, pid_t>& child) {
    return members_.contains(child.second) &&
           members_.try_emplace(child.first, child.first, sampling_).second;
  };
  while (std::erase_if(parents, adopt)) continue;
  for (const auto& [pid, parent] : parents) strangers.insert(pid);
  strangers_ = std::move(strangers);
}

void ProcessTree::findThreads(bool isOn) {
  for (auto next = members_.begin(); next != members_.end();) {
    auto& [pid, member] = *next;
    const std::vector<pid_t> tids = numbersIn(procPath(pid, "task"));
    if (!isOn) member.threads.clear();
    for (const pid_t tid : isOn ? tids : std::vector<pid_t>())
      member.threads.try_emplace(tid, member.process, tid);
    next = tids.empty() ? members_.erase(next) : std::next(next);
  }
}

}  // namespace warpline
