// The layout of a .warp file, which docs/warp-format.md specifies. While a recording runs, its processes
// share the file's mapped pages, and the header is their control block.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace warpline {

constexpr uint64_t kFileMagic = 0x1a0a0d5052415789;   // "\x89WARP\r\n\x1a"
constexpr uint64_t kBlockMagic = 0x4b434f4c42505789;  // "\x89WPBLOCK"
constexpr uint32_t kVersion = 4;

// Bits of `Header::switches`, above the kinds of activity.
constexpr uint32_t kSaved = 1u << 29;
constexpr uint32_t kPaused = 1u << 30;
constexpr uint32_t kStopped = 1u << 31;
constexpr uint32_t kActivities = (1u << 24) - 1;

// Each cache line holds fields that change about equally often.
struct Header {
  uint64_t magic;
  uint32_t version;
  uint32_t programPid;
  int64_t originNs;
  int64_t exitedNs;
  int32_t exitCode;
  int32_t exitSignal;
  uint64_t limitBytes;
  std::atomic<int64_t> clearedNs;
  // Why a process could not grow the file, as an errno value.
  std::atomic<uint32_t> growthError;
  uint16_t flushesLines;
  // Whether the program ran before the recording, and is only sampled.
  uint16_t isAttached;

  alignas(64) std::atomic<uint32_t> switches;
  std::atomic<uint32_t> clears;
  int64_t fromNs;
  int64_t untilNs;
  uint64_t clockBase;
  uint64_t clockScale;
  // One more than the rank that a launcher gave the program, or 0.
  uint32_t rankFromOne;
  uint32_t worldSize;

  alignas(64) std::atomic<uint64_t> dropped;
  std::atomic<uint64_t> endOffset;
  std::atomic<uint64_t> usedBytes;
  std::atomic<uint32_t> lastName;
  std::atomic<uint32_t> lastKey;
  std::atomic<uint32_t> lastDevice;
  std::atomic<uint32_t> lastQueue;
  std::atomic<uint32_t> eventBlocks;

  alignas(64) std::atomic<int32_t> untimedOps;
  std::atomic<uint32_t> lastCorrelation;
  std::atomic<uint32_t> lastMemoryObject;
  std::atomic<uint32_t> profiledKernels;
  // Futexes. See `Spool::askForGrowth`.
  std::atomic<uint32_t> growthRequests;
  std::atomic<uint32_t> servedRequests;
  // The process that may read the program's memory, or 0.
  uint32_t samplerPid;
  std::atomic<uint32_t> sampleBlocks;
  // Under a launcher, the end of the host's name, padded with zeros.
  char host[32];
};
static_assert(sizeof(Header) == 256 && offsetof(Header, switches) == 64 && offsetof(Header, dropped) == 128);
static_assert(offsetof(Header, rankFromOne) == 104 && offsetof(Header, host) == 224);

enum class BlockKind : uint32_t { Definitions = 1, Events = 2, Cleared = 3, Samples = 4 };

struct Block {
  // Written last.
  std::atomic<uint64_t> magic;
  std::atomic<BlockKind> kind;
  uint32_t sizeBytes;
  // Of whole records.
  std::atomic<uint32_t> usedBytes;
  std::atomic<uint32_t> isSealed;
  uint32_t thread;
  uint32_t reserved;
};
static_assert(sizeof(Block) == 32);

enum class Kind : uint8_t {
  Name = 1,
  Process = 2,
  Thread = 3,
  Queue = 4,
  Blob = 5,
  Code = 6,
  Loss = 7,
  Frame = 8,
  SampledThread = 9,
  SamplerLoss = 10,
  Range = 16,
  Mark = 17,
  Counter = 18,
  Call = 19,
  Op = 20,
  Annotation = 21,
  Kernel = 22,
  Copy = 23,
  Fill = 24,
  DeviceMarker = 25,
  MemoryObject = 26,
  ShortRange = 27,
  OpenShortRange = 28,
  AsyncRange = 29,
  CommandGroup = 30,
  MemoryEvent = 31,
  DeviceSync = 32,
  Sample = 33,
  Run = 34,
  Collection = 35,
  SamplingEnd = 36,
};

// A thread is ready if it only waits for a core.
enum class ThreadState : uint32_t { Running = 0, Ready = 1, Asleep = 2, AwaitingGil = 3 };

// Added to a sample's state.
constexpr uint32_t kHoldsGil = 1u << 2;

// A string that has been written once for the whole recording. 0 is none.
using NameId = uint32_t;

enum class ArgType : uint16_t { Int = 1, Unsigned, Address, Text, Time, OpLink, Wait, Real, Blob, Code };

struct Arg {
  NameId key;
  ArgType type;
  uint16_t isListed;
  uint64_t value;
};

// Its cells follow it. An open record is closed where it lies, so an end never needs room.
struct Record {
  Kind kind;
  uint8_t isOpen;
  uint16_t cells;
  NameId name;
  int64_t startNs;
  int64_t endNs;
  uint32_t id;
  uint32_t detail;

  void close(int64_t timeNs) {
    endNs = timeNs;
    std::atomic_ref(isOpen).store(0, std::memory_order_release);
  }
};

// A range in half the room. Most of what a range costs is the fresh memory that it is written to.
struct ShortRange {
  static constexpr NameId kMaxName = (1 << 24) - 1;
  static constexpr int64_t kMaxNs = (int64_t{1} << 48) - 1;

  Kind kind;
  uint8_t nameLow;
  uint16_t nameHigh;
  uint16_t startHigh;
  uint16_t durationHigh;
  uint32_t startLow;
  uint32_t durationLow;

  void open(NameId name, int64_t startNs) {
    kind = Kind::OpenShortRange;
    nameLow = name;
    nameHigh = name >> 8;
    startHigh = startNs >> 32;
    startLow = startNs;
  }

  void close(int64_t timeNs) {
    const int64_t durationNs = std::clamp<int64_t>(timeNs - (int64_t{startHigh} << 32 | startLow), 0, kMaxNs);
    durationHigh = durationNs >> 32;
    durationLow = durationNs;
    std::atomic_ref(kind).store(Kind::ShortRange, std::memory_order_release);
  }
};
static_assert(sizeof(Record) == 32 && sizeof(Arg) == 16 && sizeof(ShortRange) == 16);

}  // namespace warpline
