#include "address_space.h"

#include <gelf.h>

#include <algorithm>
#include <cinttypes>
#include <fstream>

#include "../recorder/clock.h"

namespace warpline {
namespace {

constexpr size_t kMaxFrames = 256;

// Mappings can change unseen, so they are read this often anyway.
constexpr int64_t kRereadNs = 1'000'000'000;

// A process that maps code all the time gets at most one part in so many of the sampler's time.
constexpr int64_t kRestFactor = 10;

constexpr uint64_t kMaxGuessedFrameBytes = 16 << 10;
constexpr uint64_t kMaxGuessedFunctionBytes = 64 << 10;
constexpr int kMaxGuesses = 16;

int openBinary(Dwfl_Module*, void** binary, const char*, Dwarf_Addr, char**, Elf**) {
  return dup(static_cast<const Binary*>(*binary)->file);
}

// Separate debug information can take a second to load, and unwinding needs only .eh_frame.
int findNoDebugInfo(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                    char**) {
  return -1;
}

// Whether the instruction before a return address can have called the function that holds `inner`. Only a
// direct call tells, and it may go through a stub of the PLT, which is a jump through a table.
bool mayCall(Memory& memory, uint64_t returnAddress, uint64_t inner) {
  constexpr uint8_t kCall = 0xe8;
  constexpr uint16_t kJumpThroughTable = 0x25ff;
  if (memory.get<uint8_t>(returnAddress - 5) != kCall) return true;
  uint64_t callee = returnAddress + memory.get<int32_t>(returnAddress - 4);
  // The jump can come after an endbr64, and have a bnd prefix.
  for (const uint64_t jump : {callee, callee + 4, callee + 5}) {
    if (memory.get<uint16_t>(jump) != kJumpThroughTable) continue;
    callee = memory.get(jump + 6 + memory.get<int32_t>(jump + 2));
    break;
  }
  return inner - callee < kMaxGuessedFunctionBytes;
}

const Dwfl_Callbacks kCallbacks{.find_elf = openBinary, .find_debuginfo = findNoDebugInfo};

}  // namespace

struct AddressSpace::Walk {
  Registers registers;
  std::span<const char> copy;
  Memory* memory;
  // A return address is taken back by 1, into its call.
  std::vector<uint64_t> addresses;
  // Whether it reached the frame that has no caller.
  bool isWhole = false;

  bool read(uint64_t address, uint64_t* word) const {
    const uint64_t offset = address - registers.values[kStackPointer];
    if (offset >= copy.size() || offset + sizeof *word > copy.size())
      return memory->copy(address, word, sizeof *word);
    memcpy(word, &copy[offset], sizeof *word);
    return true;
  }
};

bool AddressSpace::refresh() {
  const int64_t startNs = readClock(CLOCK_MONOTONIC);
  if (startNs - readAtNs_ < (hasChanged_ ? kRestFactor * readCostNs_ : kRereadNs)) return false;
  const int64_t spentNs = readClock(CLOCK_THREAD_CPUTIME_ID);
  std::vector<Mapping> mappings;
  std::unordered_map<std::string, const Binary*> binaries;
  std::ifstream maps(procPath(pid_, "maps"));
  for (std::string line; getline(maps, line);) {
    uint64_t start, end, offset;
    int pathAt = 0;
    if (line.compare(line.find(' ') + 3, 1, "x") ||
        sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s %n", &start, &end, &offset,
               &pathAt) != 3)
      continue;
    // A file that is replaced while it is mapped gets " (deleted)" after its path, and keeps its first
    // reading.
    const std::string key = line.substr(0, pathAt);
    const auto known = binaries_.find(key);
    const Binary* binary = known == binaries_.end() ? Binary::of(pid_, line.substr(pathAt)) : known->second;
    binaries[key] = binary;
    mappings.push_back({start, end, binary ? binary->biasOf(start, offset) : 0, binary});
  }
  hasChanged_ = false;
  readAtNs_ = startNs;
  readCostNs_ = readClock(CLOCK_THREAD_CPUTIME_ID) - spentNs;
  // A process that has just ended has no mappings, but can still have samples.
  if (mappings.empty() || mappings == mappings_) return false;
  mappings_ = std::move(mappings);
  binaries_ = std::move(binaries);
  startSession();
  return true;
}

void AddressSpace::startSession() {
  static const Dwfl_Thread_Callbacks callbacks{
      .next_thread = [](Dwfl*, void*, void**) { return pid_t{0}; },
      .get_thread = [](Dwfl*, pid_t, void* self, void** own) { return (*own = self) != nullptr; },
      .memory_read = [](Dwfl*, Dwarf_Addr address, Dwarf_Word* word,
                        void* self) { return static_cast<AddressSpace*>(self)->walk_->read(address, word); },
      .set_initial_registers =
          [](Dwfl_Thread* thread, void* self) {
            const auto& [values, areAllKnown] = static_cast<AddressSpace*>(self)->walk_->registers;
            for (int at = 0; at <= kProgramCounter; ++at) {
              if (areAllKnown || values[at]) dwfl_thread_state_registers(thread, at, 1, &values[at]);
            }
            return true;
          }};
  dwfl_end(session_);
  session_ = dwfl_begin(&kCallbacks);
  for (auto mapping = mappings_.begin(); mapping != mappings_.end(); ++mapping) {
    const auto& [start, end, bias, binary] = *mapping;
    const auto next = std::next(mapping);
    if (!binary || (next != mappings_.end() && next->binary == binary && next->bias == bias)) continue;
    void** own;
    Dwfl_Module* module =
        dwfl_report_module(session_, binary->path.c_str(), bias + binary->firstAddress, end);
    if (dwfl_module_info(module, &own, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr))
      *own = const_cast<Binary*>(binary);
  }
  dwfl_report_end(session_, nullptr, nullptr);
  dwfl_attach_state(session_, nullptr, pid_, &callbacks, this);
}

const AddressSpace::Mapping* AddressSpace::mappingAt(uint64_t address) const {
  const auto after = std::ranges::upper_bound(mappings_, address, {}, &Mapping::start);
  return after != mappings_.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

void AddressSpace::walk(Walk& walk) {
  walk_ = &walk;
  walk.addresses.clear();
  const auto visit = [](Dwfl_Frame* frame, void* own) -> int {
    AddressSpace& self = *static_cast<AddressSpace*>(own);
    Dwarf_Addr address;
    bool isActivation;
    if (!dwfl_frame_pc(frame, &address, &isActivation) || !self.mappingAt(address)) return DWARF_CB_ABORT;
    self.walk_->addresses.push_back(address - !isActivation);
    return self.walk_->addresses.size() < kMaxFrames ? DWARF_CB_OK : DWARF_CB_ABORT;
  };
  walk.isWhole = session_ && !dwfl_getthread_frames(session_, pid_, visit, this) && !walk.addresses.empty();
  if (!walk.isWhole) return;
  // elfutils also ends a stack quietly where a register is not known. A true end says so in its frame's
  // rules.
  Dwarf_Addr bias;
  Dwarf_Frame* rules = nullptr;
  Dwarf_Op room[3], *operations = nullptr;
  size_t count = 1;
  Dwarf_CFI* table = dwfl_module_eh_cfi(dwfl_addrmodule(session_, walk.addresses.back()), &bias);
  if (table && !dwarf_cfi_addrframe(table, walk.addresses.back() - bias, &rules))
    dwarf_frame_register(rules, kProgramCounter, room, &operations, &count);
  walk.isWhole = !count && operations;
  free(rules);
}

// A function with a frame pointer can only be left through that register, which a sleeping thread does not
// show. The register points at a slot just below a return address, so such slots are tried in turn. A slot is
// taken if its stack is whole, and the call that it returns from was not of some other function.
void AddressSpace::guessFramePointer(Walk& stuck) {
  const uint64_t top = stuck.registers.values[kStackPointer], inner = stuck.addresses.back();
  Walk tried = stuck;
  int guesses = 0;
  uint64_t returnAddress;
  for (uint64_t slot = top; slot < top + kMaxGuessedFrameBytes && stuck.read(slot + 8, &returnAddress);
       slot += 8) {
    if (slot % 16 || !mappingAt(returnAddress) || std::ranges::count(stuck.addresses, returnAddress - 1))
      continue;
    if (!mayCall(*stuck.memory, returnAddress, inner)) continue;
    tried.registers.values[kFramePointer] = slot;
    walk(tried);
    if (tried.isWhole) return void(stuck = tried);
    if (++guesses == kMaxGuesses) return;
  }
}

void AddressSpace::unwind(const Registers& registers, std::span<const char> copy, Memory& memory,
                          Stack& stack) {
  Walk found{registers, copy, &memory};
  walk(found);
  if (found.addresses.empty())
    markChanged();
  else if (!found.isWhole && !registers.areAllKnown)
    guessFramePointer(found);
  stack.isWhole = found.isWhole;
  for (const uint64_t address : found.addresses) {
    const Mapping* mapping = mappingAt(address);
    stack.native.push_back({mapping ? mapping->binary : nullptr, mapping ? address - mapping->bias : 0});
  }
}

}  // namespace warpline
