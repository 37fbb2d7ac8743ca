#include "python.h"

#include <unordered_set>

#include "python_lines.h"

namespace warpline {
namespace {

constexpr int kMaxFrames = 512, kMaxThreads = 4096;
constexpr uint64_t kMaxTextLength = 4096, kMaxTableBytes = 1 << 20;
constexpr int64_t kMaxBytecodeBytes = 1 << 20;
constexpr size_t kMaxKeptCodes = 20'000;

// Where glibc keeps a thread's id in the structure that a pthread_t points to.
constexpr int64_t kIdOfPthread = 0x2d0;

const std::string* intern(std::string text) {
  static auto& known = *new std::unordered_set<std::string>;
  return &*known.insert(std::move(text)).first;
}

void appendUtf8(std::string& text, uint32_t point) {
  const int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  text += static_cast<char>(more ? 0xff80 >> more | point >> 6 * more : point);
  for (int shift = 6 * more - 6; shift >= 0; shift -= 6)
    text += static_cast<char>(0x80 | (point >> shift & 63));
}

}  // namespace

std::unique_ptr<Python> Python::find(pid_t pid, const AddressSpace::Mapping& mapping, std::string& refusal) {
  const auto& [symbols, bias] = std::tie(mapping.binary->python, mapping.bias);
  Memory memory(pid);
  const uint32_t version = symbols.version ? memory.get<uint32_t>(bias + symbols.version) : 0x030a00f0;
  // A thread that cannot be read is reported where it sleeps.
  if (!version) return nullptr;
  const int minor = version >> 16 & 0xff;
  std::string kind = "Python " + std::to_string(version >> 24) + "." + std::to_string(minor);
  if (!symbols.since310 || !symbols.runtime)
    kind = "a Python older than 3.10";
  else if (symbols.freeThreaded)
    kind = "a free-threaded build of " + kind;
  else if ((version & 0xf0) != 0xf0)
    kind = "a pre-release of " + kind;
  else if (version >> 24 == 3 && minor <= kNewestPython) {
    std::unique_ptr<Python> python(new Python(pid, bias + symbols.runtime, minor));
    if (minor < kFirstPublishing || python->learnPublishedLayout(memory)) return python;
  }
  refusal = "Stacks have no Python frames, since the program runs " + kind +
            ". Warpline reads the usual builds of CPython 3.10 to 3.14.";
  return nullptr;
}

bool Python::learnPublishedLayout(Memory& memory) {
  char cookie[8];
  if (!memory.copy(runtime_, cookie, sizeof cookie) || memcmp(cookie, "xdebugpy", sizeof cookie))
    return false;
  PythonLayout& at = layout_;
  for (int64_t* field : {&at.interpreter, &at.gilPointer, &at.firstThread, &at.isCollecting, &at.nextThread,
                         &at.pthread, &at.systemId, &at.currentFrame, &at.caller, &at.code, &at.instruction,
                         &at.owner, &at.file, &at.name, &at.lineTable, &at.firstLine, &at.bytecode})
    *field = memory.get(runtime_ + *field);
  at.interpreter += 8;
  at.isCollecting += memory.get(runtime_ + kCollectorPlaces[minor_ - kFirstPublishing]);
  return true;
}

bool Python::isCollecting(Memory& memory) const {
  return memory.get<int32_t>(memory.get(runtime_ + layout_.interpreter) + layout_.isCollecting) == 1;
}

void Python::read(pid_t tid, uint64_t futex, Memory& memory, Stack& stack) {
  const uint64_t interpreter = memory.get(runtime_ + layout_.interpreter);
  const uint64_t state = stateOf(tid, interpreter, memory);
  if (!state) return;
  const uint64_t gil = layout_.gilPointer == kNoField ? runtime_ + layout_.gilInRuntime
                                                      : memory.get(interpreter + layout_.gilPointer);
  stack.holdsGil = memory.get<int32_t>(gil + kIsGilLocked) == 1 && memory.get(gil + kHolderOfGil) == state;
  stack.awaitsGil = futex - gil < kGilBytes;
  stack.isCollecting = stack.holdsGil && isCollecting(memory);
  // A running thread can change its frames while they are read.
  for (int attempt = 0; attempt < 8; ++attempt) {
    Memory again(pid_);
    if (readFrames(state, attempt ? again : memory, stack.python)) return;
    stack.python.clear();
  }
}

// After a fork, some versions keep the parent's id in `systemId`.
bool Python::isStateOf(uint64_t state, pid_t tid, Memory& memory) const {
  if (layout_.systemId != kNoField && memory.get<pid_t>(state + layout_.systemId) == tid) return true;
  return memory.get<pid_t>(memory.get(state + layout_.pthread) + kIdOfPthread) == tid;
}

uint64_t Python::stateOf(pid_t tid, uint64_t interpreter, Memory& memory) {
  if (const auto known = states_.find(tid); known != states_.end() && isStateOf(known->second, tid, memory))
    return known->second;
  if (states_.size() > kMaxThreads) states_.clear();
  // A new thread's state has its creator's ids until the thread starts, and is listed before the creator's.
  uint64_t found = 0, state = memory.get(interpreter + layout_.firstThread);
  for (int count = 0; state && count < kMaxThreads; ++count, state = memory.get(state + layout_.nextThread)) {
    if (isStateOf(state, tid, memory)) found = state;
  }
  return states_[tid] = found;
}

bool Python::readFrames(uint64_t state, Memory& memory, std::vector<PythonFrame>& frames) {
  const uint64_t holder = layout_.cFrame == kNoField ? state : memory.get(state + layout_.cFrame);
  uint64_t frame = memory.get(holder + layout_.currentFrame), outermost = 0;
  for (int count = 0; frame && count < kMaxFrames; ++count, frame = memory.get(frame + layout_.caller)) {
    if (layout_.owner != kNoField && memory.get<uint8_t>(frame + layout_.owner) >= kOwnedByInterpreter) {
      if (!frames.empty()) frames.back().isEntry = true;
      continue;
    }
    outermost = codeOf(frame, memory);
    const std::string* name = nameOf(frame, memory);
    if (!name) return false;
    const bool isEntry = layout_.isEntry != kNoField && memory.get<uint8_t>(frame + layout_.isEntry);
    frames.push_back({name, isEntry || minor_ == 10});
  }
  // A generator that has just yielded has lost its link to its caller.
  return !outermost ||
         !(memory.get<uint32_t>(outermost + (minor_ == 10 ? kFlagsOfCode310 : kFlagsOfCode)) & kResumable);
}

// From 3.14 on, the low bits of a frame's reference are flags.
uint64_t Python::codeOf(uint64_t frame, Memory& memory) const {
  return memory.get(frame + layout_.code) & ~uint64_t{3};
}

bool Python::isCode(uint64_t object, Memory& memory) {
  const uint64_t type = memory.get(object + kTypeOfObject);
  char name[sizeof "code"];
  if (!codeType_ && memory.copy(memory.get(type + kNameOfType), name, sizeof name) &&
      !memcmp(name, "code", sizeof name))
    codeType_ = type;
  return type && type == codeType_;
}

const std::string* Python::nameOf(uint64_t frame, Memory& memory) {
  const uint64_t object = codeOf(frame, memory);
  if (!isCode(object, memory)) return nullptr;
  const std::array<uint64_t, 4> identity{memory.get(object + layout_.file), memory.get(object + layout_.name),
                                         memory.get(object + layout_.lineTable),
                                         memory.get<uint32_t>(object + layout_.firstLine)};
  const auto [file, name, table, firstLine] = identity;
  if (codes_.size() > kMaxKeptCodes) codes_.clear();
  Code& code = codes_[object];
  if (code.identity != identity) {
    Code fresh{identity, textOf(file, memory), textOf(name, memory)};
    fresh.lineTable.resize(std::min(kMaxTableBytes, memory.get(table + kLengthOfObject)));
    if (fresh.name.empty() ||
        !memory.copy(table + kDataOfBytes, fresh.lineTable.data(), fresh.lineTable.size()))
      return nullptr;
    code = std::move(fresh);
  }
  const int64_t offset = minor_ == 10 ? 2 * int64_t{memory.get<int32_t>(frame + layout_.instruction)}
                                      : memory.get(frame + layout_.instruction) - object - layout_.bytecode;
  // A frame that has not begun is just before its bytecode.
  if (offset < -2 || offset > kMaxBytecodeBytes) return nullptr;
  const std::string*& known = code.namesByOffset[offset];
  if (known) return known;
  const int line = (minor_ == 10 ? lineInPairs : lineInLocations)(code.lineTable, firstLine, offset);
  return known = intern(code.file + "(" + std::to_string(line) + "): " + code.name);
}

std::string Python::textOf(uint64_t string, Memory& memory) const {
  const uint8_t state = memory.get<uint8_t>(string + kStateOfString);
  const bool isCompact = state & 32, isAscii = state & 64;
  const uint64_t width = state >> 2 & 7, length = memory.get(string + kLengthOfObject);
  if (!isCompact || width > 4 || length > kMaxTextLength) return "";
  std::string text;
  const uint64_t data = string + (isAscii ? layout_.asciiHead : layout_.compactHead);
  for (uint64_t at = 0; at < length; ++at) {
    uint32_t point = 0;
    if (!memory.copy(data + at * width, &point, width)) return "";
    appendUtf8(text, point);
  }
  return text;
}

}  // namespace warpline
