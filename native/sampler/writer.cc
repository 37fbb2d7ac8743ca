#include "writer.h"

#include <ranges>

#include "../recorder/clock.h"

namespace warpline {
namespace {

// Past this, what is known is forgotten and written anew, so that memory stays flat.
constexpr size_t kMaxKept = 200'000;

constexpr std::string_view kEvaluator = "_PyEval_EvalFrameDefault";

// C++ names of deep templates run to kilobytes.
constexpr size_t kMaxFrameBytes = 1000;

std::string fileNameOf(const Binary& binary) { return binary.path.substr(binary.path.rfind('/') + 1); }

}  // namespace

Writer::~Writer() {
  flush();
  {
    const std::lock_guard lock(mutex_);
    isOver_ = true;
  }
  hasWork_.notify_one();
  thread_.join();
}

void Writer::add(Record record, std::shared_ptr<const Stack> stack, std::string name) {
  added_.push_back({record, std::move(stack), std::move(name)});
}

void Writer::addLoss(pid_t pid, const std::string& text) {
  if (text.empty() || !losses_.insert(text).second) return;
  const int64_t timeNs = readClock(CLOCK_MONOTONIC);
  add({.kind = Kind::SamplerLoss, .startNs = timeNs, .endNs = timeNs, .detail = static_cast<uint32_t>(pid)},
      nullptr, text);
}

void Writer::flush() {
  if (added_.empty()) return;
  const int64_t shiftNs = nowNs(spool_.header()) - readClock(CLOCK_MONOTONIC);
  const std::lock_guard lock(mutex_);
  for (Entry& entry : added_) {
    entry.record.startNs += shiftNs;
    entry.record.endNs += shiftNs;
    handed_.push_back(std::move(entry));
  }
  added_.clear();
  hasWork_.notify_one();
}

void Writer::run() {
  for (std::vector<Entry> entries;; entries.clear()) {
    {
      std::unique_lock lock(mutex_);
      hasWork_.wait(lock, [&] { return isOver_ || !handed_.empty(); });
      if (handed_.empty()) return blocks_.finish();
      entries.swap(handed_);
    }
    for (Entry& entry : entries) write(entry);
  }
}

// Samples leave the last quarter of the limit to the program's own events.
void Writer::write(Entry& entry) {
  const Header& header = spool_.header();
  const bool wasFull = std::exchange(isFull_, header.usedBytes > header.limitBytes / 4 * 3);
  if (isFull_ && wasFull) return;
  if (isFull_)
    entry = {{.kind = Kind::SamplerLoss, .startNs = entry.record.startNs, .detail = header.programPid},
             nullptr,
             "Stacks are no longer sampled, since three quarters of the size limit are used."};
  if (entry.stack) entry.record.detail = idOf(*entry.stack);
  if (!entry.name.empty()) entry.record.name = idOf(entry.name);
  append(entry.record);
}

bool Writer::append(const Record& record, std::string_view text) {
  if (!text.empty()) return blocks_.define(spool_, record, text, BlockKind::Samples);
  return (blocks_.fits(0) || blocks_.grow(spool_, BlockKind::Samples, 0, 0)) && blocks_.append(record, {});
}

NameId Writer::idOf(const std::string& text) {
  if (text.empty()) return 0;
  if (names_.size() > kMaxKept) names_.clear();
  NameId& id = names_[text];
  if (!id && !append({.kind = Kind::Name, .id = id = ++spool_.header().lastName}, text)) id = 0;
  return id;
}

uint32_t Writer::below(uint32_t caller, Frame frame) {
  if (stacks_.size() > kMaxKept) stacks_.clear();
  uint32_t& id = stacks_[{caller, frame.name, frame.module}];
  if (id) return id;
  const Record record{
      .kind = Kind::Frame, .name = frame.name, .startNs = frame.module, .id = ++lastStack_, .detail = caller};
  return id = append(record) ? record.id : 0;
}

Symbols& Writer::symbolsOf(const Binary& binary) {
  return symbols_.try_emplace(&binary, binary).first->second;
}

const std::vector<Writer::Frame>& Writer::framesOf(NativeFrame frame) {
  if (frames_.size() > kMaxKept) frames_.clear();
  std::vector<Frame>& frames = frames_[{frame.binary, frame.address}];
  if (!frames.empty()) return frames;
  if (!frame.binary) return frames = {{idOf("(code in no file)"), 0}};
  const NameId module = idOf(frame.binary->path);
  for (const std::string& name : symbolsOf(*frame.binary).framesAt(frame.address))
    frames.push_back({idOf(name.substr(0, kMaxFrameBytes)), module});
  if (frames.empty()) frames.push_back({idOf("(unnamed code in " + fileNameOf(*frame.binary) + ")"), module});
  return frames;
}

// Each native call of the evaluator stands for the Python frames from one entry to the next. The Python
// frames are read a moment later, so the innermost calls can differ, and are then left out. If the outermost
// native frames are missing, all Python frames stand before the native code that the interpreter called last.
uint32_t Writer::idOf(const Stack& stack) {
  if (stack.id) return stack.id;
  const auto& [native, python] = std::tie(stack.native, stack.python);
  const auto functionOf = [&](NativeFrame frame) {
    const bool isPython = !python.empty() && frame.binary && frame.binary->python.any;
    return isPython ? symbolsOf(*frame.binary).functionAt(frame.address) : "";
  };
  const auto isEvaluator = [&](NativeFrame frame) { return functionOf(frame).starts_with(kEvaluator); };
  // A program that has the interpreter linked in keeps its own functions.
  const auto isInterpreter = [&](NativeFrame frame) {
    if (python.empty() || !frame.binary || !frame.binary->python.any) return false;
    return fileNameOf(*frame.binary).find("python") != std::string::npos ||
           functionOf(frame).starts_with("Py") || functionOf(frame).starts_with("_Py");
  };

  uint32_t id = 0;
  NameId lastName = 0;
  auto next = python.rbegin();
  const auto addPython = [&](bool addsAll) {
    for (bool isFirst = true; next != python.rend() && (addsAll || isFirst || !next->isEntry);
         isFirst = false)
      id = below(id, {lastName = idOf(*next++->name), idOf("python")});
  };
  const auto entries = std::ranges::count_if(python, &PythonFrame::isEntry);
  const auto evaluations = std::ranges::count_if(native, isEvaluator);
  auto shown = std::span(native);
  if (evaluations != entries && !(stack.isWhole && evaluations)) {
    shown = shown.first(std::ranges::find_if(native, isInterpreter) - native.begin());
    addPython(true);
  }
  auto left = evaluations == entries ? -1 : std::min(evaluations, entries);
  for (const NativeFrame frame : shown | std::views::reverse) {
    if (isEvaluator(frame)) addPython(false);
    if (isEvaluator(frame) && !--left) break;
    if (isInterpreter(frame)) continue;
    const bool isNamed = frame.binary && !symbolsOf(*frame.binary).functionAt(frame.address).empty();
    for (const Frame inlined : framesOf(frame)) {
      if (isNamed || inlined.name != lastName) id = below(id, inlined);
      lastName = inlined.name;
    }
  }
  addPython(true);
  if (stack.isCollecting) id = below(id, {idOf("(garbage collection)"), 0});
  if (stack.isInKernel) id = below(id, {idOf("(in the kernel)"), 0});
  return stack.id = id;
}

}  // namespace warpline
