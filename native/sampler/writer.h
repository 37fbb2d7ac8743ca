#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <set>
#include <thread>

#include "../recorder/block_writer.h"
#include "stack.h"
#include "symbols.h"

namespace warpline {

// Names stacks and writes records, on a thread of its own, since a large library's symbols take a while to
// load. Only the sampling thread may call it. Times are those of CLOCK_MONOTONIC.
class Writer {
 public:
  explicit Writer(Spool& spool) : spool_(spool) {}
  // Writes all that it was given.
  ~Writer();

  // A record's name is the id of `name`, and its detail that of `stack`, if they are given.
  void add(Record record, std::shared_ptr<const Stack> stack = nullptr, std::string name = "");

  // Each text is written once. An empty text is none.
  void addLoss(pid_t pid, const std::string& text);

  // Hands over what was added.
  void flush();

 private:
  struct Entry {
    Record record;
    std::shared_ptr<const Stack> stack;
    std::string name;
  };

  struct Frame {
    NameId name, module;
  };

  void run();
  void write(Entry& entry);
  bool append(const Record& record, std::string_view text = {});
  NameId idOf(const std::string& text);
  uint32_t idOf(const Stack& stack);
  uint32_t below(uint32_t caller, Frame frame);
  Symbols& symbolsOf(const Binary& binary);
  const std::vector<Frame>& framesOf(NativeFrame frame);

  Spool& spool_;
  std::vector<Entry> added_;
  std::set<std::string> losses_;

  std::mutex mutex_;
  std::condition_variable hasWork_;
  std::vector<Entry> handed_;
  bool isOver_ = false;

  BlockWriter blocks_;
  bool isFull_ = false;
  std::unordered_map<std::string, NameId> names_;
  std::map<const Binary*, Symbols> symbols_;
  std::map<std::pair<const Binary*, uint64_t>, std::vector<Frame>> frames_;
  std::map<std::array<uint32_t, 3>, uint32_t> stacks_;
  uint32_t lastStack_ = 0;

  std::thread thread_{&Writer::run, this};
};

}  // namespace warpline
