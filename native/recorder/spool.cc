#include "spool.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "clock.h"

namespace warpline {
namespace {

// MADV_POPULATE_WRITE, from Linux 5.14. Older kernels refuse it, and fault the pages in one by one.
constexpr int kPopulateWrite = 23;

// How long a process waits for Warpline to grow the file: in many naps, since a whole job can be suspended.
constexpr timespec kNap{.tv_nsec = 100'000'000};
constexpr int kMaxNaps = 100;

void futex(std::atomic<uint32_t>& word, int operation, uint32_t value, const timespec* timeout = nullptr) {
  syscall(SYS_futex, &word, operation, value, timeout);
}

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

// Reserves a block's disk space without a descriptor. Where the kernel writes to a page that has no room,
// the system call fails, and no SIGBUS is raised.
int reserveMapped(Block& block, uint32_t bytes) {
  const uintptr_t from = reinterpret_cast<uintptr_t>(&block);
  for (uintptr_t at = from; at < from + bytes; at = (at | (getpagesize() - 1)) + 1) {
    if (syscall(SYS_clock_getres, CLOCK_MONOTONIC, at)) return ENOSPC;
    memset(reinterpret_cast<void*>(at), 0, sizeof(timespec));
  }
  return 0;
}

}  // namespace

// The file for a moment, or -1, in a way that the program cannot notice: errno stays as it was, and the
// thread is not cancelled meanwhile. The path may name another file by now.
class Spool::Access {
 public:
  explicit Access(const Spool& spool) : isHeld_(spool.heldFile_ >= 0) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelState_);
    file_ = isHeld_ ? spool.heldFile_ : ::open(spool.path_, O_RDWR | O_CLOEXEC);
    if (spool.key_.inode && !spool.key_.isOf(file_)) replace(-1);
  }
  ~Access() {
    replace(-1);
    pthread_setcancelstate(cancelState_, nullptr);
    errno = errno_;
  }
  Access(const Access&) = delete;

  void replace(int file) {
    if (file_ >= 0 && !isHeld_) ::close(file_);
    file_ = file;
  }

  operator int() const { return file_; }

 private:
  const int errno_ = errno;
  const bool isHeld_;
  int cancelState_;
  int file_;
};

int Spool::create(const char* path, uint64_t limitBytes) {
  heldFile_ = ::open(path, O_RDWR | O_CLOEXEC | O_CREAT | O_TRUNC, 0666);
  if (heldFile_ < 0) return errno;
  // It tells other recordings of this name, on any machine, that this one is alive.
  flock(heldFile_, LOCK_EX | LOCK_NB);
  if (const int error = reserveDisk(heldFile_, 0, sizeof(Header))) return error;
  if (!makeKey(heldFile_, key_) || !(header_ = reinterpret_cast<Header*>(map(heldFile_, 0)))) return errno;
  header_->version = kVersion;
  header_->limitBytes = limitBytes;
  header_->endOffset = header_->usedBytes = sizeof(Header);
  startClock(*header_);
  header_->magic = kFileMagic;
  return 0;
}

int Spool::open(const char* path) {
  heldFile_ = ::open(path, O_RDWR | O_CLOEXEC);
  return heldFile_ < 0 ? errno : mapHeader(heldFile_);
}

int Spool::join(const char* path, const char* keyHex) {
  if (strlen(path) >= sizeof path_) return ENAMETOOLONG;
  strcpy(path_, path);
  if (keyHex && !(parseKey(keyHex, key_) && key_.isOfThisMachine())) return EINVAL;
  Access file(*this);
  if (file < 0 && keyHex) file.replace(requestFile(key_));
  if (keyHex ? !key_.isOf(file) : !makeKey(file, key_)) return ENOENT;
  return mapHeader(file);
}

int Spool::mapHeader(int file) {
  struct stat status;
  if (fstat(file, &status)) return errno;
  if (status.st_size < static_cast<off_t>(sizeof(Header))) return EINVAL;
  if (!(header_ = reinterpret_cast<Header*>(map(file, 0)))) return errno;
  return header_->magic == kFileMagic && header_->version <= kVersion ? 0 : EINVAL;
}

void Spool::close() {
  for (auto& segment : segments_) {
    if (segment) munmap(segment.exchange(nullptr), kSegmentBytes + kMaxBlockBytes);
  }
  if (heldFile_ >= 0) ::close(heldFile_);
  heldFile_ = -1;
  header_ = nullptr;
}

// Segments overlap by a block, so that none straddles two. They stay mapped, since open records lie in them.
// Without a descriptor, a segment is made from the end of the segment before it: mremap copies a shared
// mapping whose old length is given as 0.
std::byte* Spool::map(int file, uint64_t offset) {
  const size_t last = offset / kSegmentBytes;
  if (last >= kMaxSegments) return errno = EFBIG, nullptr;
  size_t index = last;
  while (file < 0 && !segments_[index]) --index;
  for (; index <= last; ++index) {
    if (segments_[index]) continue;
    const size_t length = kSegmentBytes + kMaxBlockBytes;
    void* mapped =
        file < 0 ? mremap(segments_[index - 1] + kSegmentBytes, 0, length, MREMAP_MAYMOVE)
                 : mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, index * kSegmentBytes);
    if (mapped == MAP_FAILED) return nullptr;
    std::byte* none = nullptr;
    if (!segments_[index].compare_exchange_strong(none, static_cast<std::byte*>(mapped)))
      munmap(mapped, length);
  }
  return segments_[last] + offset % kSegmentBytes;
}

// The last sixteenth of the limit is for definitions, so that threads are still listed once events are
// dropped.
uint32_t Spool::claim(BlockKind kind, uint32_t neededBytes, uint32_t wantedBytes) {
  const uint64_t share = header_->limitBytes / 16;
  const uint64_t limit = header_->limitBytes - (kind == BlockKind::Definitions ? 0 : share);
  uint64_t used = header_->usedBytes.load(std::memory_order_relaxed);
  for (;;) {
    if (used + neededBytes > limit) return 0;
    const uint64_t fair = std::min({uint64_t{wantedBytes}, limit - used, share / 4}) & ~uint64_t{15};
    const uint32_t bytes = std::max<uint32_t>(neededBytes, fair);
    if (header_->usedBytes.compare_exchange_weak(used, used + bytes)) return bytes;
  }
}

// Waits until the file reaches past every block that has been claimed so far.
bool Spool::askForGrowth() {
  const uint32_t request = ++header_->growthRequests;
  futex(header_->growthRequests, FUTEX_WAKE, 1);
  for (int naps = 0; naps < kMaxNaps && !(header_->switches & kStopped); naps += errno == ETIMEDOUT) {
    const uint32_t served = header_->servedRequests;
    if (static_cast<int32_t>(served - request) >= 0) return true;
    errno = 0;
    futex(header_->servedRequests, FUTEX_WAIT, served, &kNap);
  }
  return false;
}

// Writing a gap of its own at the end lengthens the file, and cannot touch what a process has written.
void Spool::serveGrowth(const std::atomic<bool>& isOver) {
  for (;;) {
    const uint32_t request = header_->growthRequests;
    if (isOver) return;
    if (request != header_->servedRequests) {
      header_->usedBytes += sizeof(Arg);
      if (const int error = reserveDisk(heldFile_, header_->endOffset.fetch_add(sizeof(Arg)), sizeof(Arg)))
        header_->growthError = error;
      header_->servedRequests = request;
      futex(header_->servedRequests, FUTEX_WAKE, INT_MAX);
    }
    futex(header_->growthRequests, FUTEX_WAIT, request);
  }
}

void Spool::wakeServer() {
  ++header_->growthRequests;
  futex(header_->growthRequests, FUTEX_WAKE, 1);
}

// A process cannot open the file if it has no descriptor left, has dropped its privileges, or has deleted it.
int Spool::prepare(uint64_t offset, uint32_t bytes, Block*& block) {
  const Access file(*this);
  if (file < 0 && !askForGrowth()) return ETIMEDOUT;
  if (const int error = file < 0 ? 0 : reserveDisk(file, offset, bytes)) return error;
  if (!(block = reinterpret_cast<Block*>(map(file, offset)))) return errno;
  return file < 0 ? reserveMapped(*block, bytes) : 0;
}

Block* Spool::allocate(BlockKind kind, uint32_t thread, uint32_t neededBytes, uint32_t wantedBytes) {
  const uint32_t attempt = header_->clears + 1;
  if (neededBytes > kMaxBlockBytes || failedAt_ == attempt || header_->switches & kStopped) return nullptr;
  const uint32_t bytes = claim(kind, neededBytes, wantedBytes);
  if (!bytes) return nullptr;

  Block* block = nullptr;
  if (const uint32_t error = prepare(header_->endOffset.fetch_add(bytes), bytes, block)) {
    // Each failure leaves a gap in the file and costs system calls, so no more is tried until a clear.
    failedAt_ = attempt;
    uint32_t none = 0;
    if (!(header_->switches & kStopped)) header_->growthError.compare_exchange_strong(none, error);
    header_->usedBytes -= bytes;
    return nullptr;
  }
  adviseWholePages(*block, bytes, kPopulateWrite);
  block->kind = kind;
  block->sizeBytes = bytes;
  block->thread = thread;
  block->magic = kBlockMagic;
  if (kind == BlockKind::Events) ++header_->eventBlocks;
  if (kind == BlockKind::Samples) ++header_->sampleBlocks;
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
  Access file(*this);
  if (file < 0) file.replace(requestFile(key_));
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
  header_->growthError = 0;
}

}  // namespace warpline
