#pragma once

#include <climits>

#include "format.h"

namespace warpline {

constexpr uint32_t kMaxBlockBytes = 256 << 10;

// The .warp file of a running recording, as one process maps it. No file descriptor stays open and no lock is
// shared, so a process can close everything, stop or die without harm to itself or the others.
class Spool {
 public:
  // Each returns 0 or an errno value.
  int create(const char* path, uint64_t limitBytes);
  int open(const char* path);
  // Only for a process that holds no pointers into the file.
  void unmap();

  Header& header() const { return *header_; }

  // A block of `wantedBytes`, or fewer down to `neededBytes`. Null if the limit or the disk leaves no room.
  Block* allocate(BlockKind kind, uint32_t thread, uint32_t neededBytes, uint32_t wantedBytes);

  // No more is appended to it, and it stops counting towards the process's memory.
  static void seal(Block& block);

  void clear();

 private:
  static constexpr uint64_t kSegmentBytes = 64 << 20;
  static constexpr size_t kMaxSegments = 16384;

  uint32_t claim(BlockKind kind, uint32_t neededBytes, uint32_t wantedBytes);
  std::byte* map(int file, uint64_t offset);

  char path_[PATH_MAX] = "";
  Header* header_ = nullptr;
  std::atomic<std::byte*> segments_[kMaxSegments] = {};
};

}  // namespace warpline
