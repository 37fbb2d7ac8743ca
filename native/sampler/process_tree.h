#pragma once

#include <unordered_set>

#include "sampled_thread.h"

namespace warpline {

// A process and its descendants, with all their threads.
class ProcessTree {
 public:
  ProcessTree(pid_t root, const Sampling& sampling) : sampling_(sampling) {
    members_.try_emplace(root, root, sampling);
  }

  // While `isOn` is false, it only keeps track of the processes. Returns false once all have ended.
  bool tick(int64_t tickNs, int64_t weightNs, bool isOn);

  // Returns whether a garbage collection goes on in any process.
  bool followCollections();

 private:
  struct Member {
    Member(pid_t pid, const Sampling& sampling) : process(pid, sampling) {}
    SampledProcess process;
    std::map<pid_t, SampledThread> threads;
  };

  void findProcesses();
  void findThreads(bool isOn);

  const Sampling& sampling_;
  std::map<pid_t, Member> members_;
  std::unordered_set<pid_t> strangers_;
  // It ends with the id that the kernel gave out last, and so tells when a thread or a process was made.
  const File loadAverage_{std::string("/proc/loadavg")};
  std::string lastId_;
  bool wasOn_ = false;
  int64_t searchedAtNs_ = 0;
  int64_t searchCostNs_ = 0;
};

}  // namespace warpline
