#include "spool.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "clock.h"

namespace warpline {
namespace {

// MADV_POPULATE_WRITE, from Linux 5.14. Older kernels refuse it, and fault the pages in one by one.
constexpr int kPopulateWrite = 23;

// A file that the program cannot notice: errno stays as it was, and the thread is not cancelled meanwhile.
class QuietFile {
 public:
  QuietFile(const char* path, int flags) : errno_(errno) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState_);
    descriptor_ = ::open(path, O_RDWR | O_CLOEXEC | flags, 0666);
  }
  ~QuietFile() {
    if (descriptor_ >= 0) close(descriptor_);
    pthread_setcancelstate(cancelState_, nullptr);
    errno = errno_;
  }
  QuietFile(const QuietFile&) = delete;

  operator int() const { return descriptor_; }

 private:
  int errno_;
  int cancelState_;
  int descriptor_;
};

// Touching a mapped page that the disk has no room for raises SIGBUS, so each is written first. That also
// fills the page cache three times as fast as faults do. Passing the process's limit on file size would raise
// SIGXFSZ.
int reserveDisk(int file, uint64_t offset, uint64_t bytes) {
  static char zeros[kMaxBlockBytes];
  rlimit limit;
  if (!getrlimit(RLIMIT_FSIZE, &limit) && offset + bytes > limit.rlim_cur) return EFBIG;
  for (uint64_t done = 0; done < bytes;) {
    const ssize_t written = pwrite(file, zeros, bytes - done, offset + done);
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) done += written;
  }
  return 0;
}

void adviseWholePages(Block& block, uint32_t bytes, int advice) {
  const uintptr_t mask = getpagesize() - 1;
  const uintptr_t from = (reinterpret_cast<uintptr_t>(&block) + mask) & ~mask;
  const uintptr_t to = (reinterpret_cast<uintptr_t>(&block) + bytes) & ~mask;
  const int kept = errno;
  if (to > from) madvise(reinterpret_cast<void*>(from), to - from, advice);
  errno = kept;
}

}  // namespace

int Spool::create(const char* path, uint64_t limitBytes) {
  if (strlen(path) >= sizeof path_) return ENAMETOOLONG;
  strcpy(path_, path);
  const QuietFile file(path, O_CREAT | O_TRUNC);
  if (file < 0) return errno;
  int error = reserveDisk(file, 0, sizeof(Header));
  if (!error && !(header_ = reinterpret_cast<Header*>(map(file, 0)))) error = errno;
  if (error) {
    unlink(path);
    return error;
  }
  header_->version = kVersion;
  header_->limitBytes = limitBytes;
  header_->endOffset = header_->usedBytes = sizeof(Header);
  startClock(*header_);
  header_->magic = kFileMagic;
  return 0;
}

int Spool::open(const char* path) {
  if (strlen(path) >= sizeof path_) return ENAMETOOLONG;
  strcpy(path_, path);
  const QuietFile file(path, 0);
  struct stat status;
  if (file < 0 || fstat(file, &status)) return errno;
  if (status.st_size < static_cast<off_t>(sizeof(Header))) return EINVAL;
  if (!(header_ = reinterpret_cast<Header*>(map(file, 0)))) return errno;
  return header_->magic == kFileMagic && header_->version <= kVersion ? 0 : EINVAL;
}

void Spool::unmap() {
  for (auto& segment : segments_) {
    if (segment) munmap(segment.exchange(nullptr), kSegmentBytes + kMaxBlockBytes);
  }
  header_ = nullptr;
}

// Segments overlap by a block, so that none straddles two. They stay mapped, since open records lie in them.
std::byte* Spool::map(int file, uint64_t offset) {
  const size_t index = offset / kSegmentBytes;
  if (index >= kMaxSegments) return nullptr;
  std::byte* segment = segments_[index];
  if (!segment) {
    const size_t length = kSegmentBytes + kMaxBlockBytes;
    void* mapped = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, index * kSegmentBytes);
    if (mapped == MAP_FAILED) return nullptr;
    if (segments_[index].compare_exchange_strong(segment, static_cast<std::byte*>(mapped))) {
      segment = static_cast<std::byte*>(mapped);
    } else {
      munmap(mapped, length);
    }
  }
  return segment + offset % kSegmentBytes;
}

// The last sixteenth of the limit is for definitions, so that threads are still listed once events are
// dropped.
uint32_t Spool::claim(BlockKind kind, uint32_t neededBytes, uint32_t wantedBytes) {
  const uint64_t share = header_->limitBytes / 16;
  const uint64_t limit = header_->limitBytes - (kind == BlockKind::Events ? share : 0);
  uint64_t used = header_->usedBytes.load(std::memory_order_relaxed);
  for (;;) {
    if (used + neededBytes > limit) return 0;
    const uint64_t fair = std::min({uint64_t{wantedBytes}, limit - used, share / 4}) & ~uint64_t{15};
    const uint32_t bytes = std::max<uint32_t>(neededBytes, fair);
    if (header_->usedBytes.compare_exchange_weak(used, used + bytes)) return bytes;
  }
}

Block* Spool::allocate(BlockKind kind, uint32_t thread, uint32_t neededBytes, uint32_t wantedBytes) {
  if (neededBytes > kMaxBlockBytes || header_->isDiskFull || header_->switches & kStopped) return nullptr;
  const uint32_t bytes = claim(kind, neededBytes, wantedBytes);
  if (!bytes) return nullptr;

  const QuietFile file(path_, 0);
  Block* block = nullptr;
  if (file >= 0) {
    const uint64_t offset = header_->endOffset.fetch_add(bytes);
    if (!reserveDisk(file, offset, bytes)) block = reinterpret_cast<Block*>(map(file, offset));
    // Each failure leaves a gap in the file and costs system calls, so nobody tries again until a clear.
    if (!block) header_->isDiskFull = 1;
  }
  if (!block) {
    header_->usedBytes -= bytes;
    return nullptr;
  }
  adviseWholePages(*block, bytes, kPopulateWrite);
  block->kind = kind;
  block->sizeBytes = bytes;
  block->thread = thread;
  block->magic = kBlockMagic;
  if (kind == BlockKind::Events) ++header_->eventBlocks;
  return block;
}

void Spool::seal(Block& block) {
  const uint32_t bytes = block.sizeBytes;
  block.isSealed = 1;
  adviseWholePages(block, bytes, MADV_DONTNEED);
}

// Readers leave out what starts before `clearedNs`. The order matters: a range that sees the old count of
// clears is never closed, so it must start before that time, and so must all that is in the blocks that are
// freed.
void Spool::clear() {
  ++header_->clears;
  const QuietFile file(path_, 0);
  const uint64_t end = header_->endOffset;
  for (uint64_t offset = sizeof(Header); offset < end;) {
    // A gap has no pages, and touching its mapping would raise SIGBUS.
    uint64_t magic = 0;
    if (pread(file, &magic, sizeof magic, offset) != sizeof magic) break;
    Block* block = magic == kBlockMagic ? reinterpret_cast<Block*>(map(file, offset)) : nullptr;
    if (!block) {
      offset += sizeof(Arg);
      continue;
    }
    BlockKind events = BlockKind::Events;
    if (block->isSealed && block->kind.compare_exchange_strong(events, BlockKind::Cleared)) {
      fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset + sizeof(Block),
                block->sizeBytes - sizeof(Block));
      header_->usedBytes -= block->sizeBytes;
    }
    offset += block->sizeBytes;
  }
  header_->clearedNs = nowNs(*header_);
  header_->dropped = 0;
  header_->profiledKernels = 0;
  header_->isDiskFull = 0;
}

}  // namespace warpline
