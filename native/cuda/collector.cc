#include "collector.h"

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "device_work.h"
#include "library.h"

namespace warpline::cuda {
namespace {

constexpr size_t kBufferBytes = 1 << 20;
constexpr std::chrono::milliseconds kFlushInterval{100};

// The exit can come while the program holds a lock that a flush needs.
constexpr std::chrono::seconds kExitPatience{5};

constexpr CUpti_ActivityKind kKinds[] = {
    CUPTI_ACTIVITY_KIND_DEVICE,  CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,  CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
};

struct Buffer {
  uint8_t* bytes;
  size_t usedBytes;
};

struct Collector {
  // Never held during a call to CUPTI, which calls back with its own locks held.
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<uint8_t*> lent;
  std::vector<Buffer> returned;
  bool isExiting = false;
  bool isDone = false;
};

// Never destroyed, since CUPTI's own thread runs on while the process exits.
Collector& gCollector = *new Collector;
std::atomic<bool> gFlushes = true;
bool gIsForked = false;
thread_local bool tIsCollector = false;

// It never declines, which can crash a CUPTI before CUDA 12.9.
void CUPTIAPI lendBuffer(uint8_t** buffer, size_t* size, size_t* maxRecords) {
  *buffer = static_cast<uint8_t*>(malloc(kBufferBytes));
  *size = *buffer ? kBufferBytes : 0;
  *maxRecords = 0;
  if (gIsForked || !*buffer) return;
  const std::lock_guard lock(gCollector.mutex);
  gCollector.lent.push_back(*buffer);
}

// A buffer that another client of CUPTI lent is left alone.
void CUPTIAPI takeBuffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t usedBytes) {
  if (gIsForked) return;
  const std::lock_guard lock(gCollector.mutex);
  if (!std::erase(gCollector.lent, buffer)) return;
  if (gCollector.isDone)
    free(buffer);
  else
    gCollector.returned.push_back({buffer, usedBytes});
}

template <typename Visit>
void forEachRecord(const std::vector<Buffer>& buffers, Visit visit) {
  for (const auto [bytes, usedBytes] : buffers) {
    CUpti_Activity* record = nullptr;
    while (usedBytes && !gCupti.cuptiActivityGetNextRecord(bytes, usedBytes, &record)) visit(*record);
  }
}

void collect(DeviceWork& work, uint32_t flushFlags) {
  if (!gFlushes) return;
  gCupti.cuptiActivityFlushAll(flushFlags);
  size_t dropped = 0;
  if (!gCupti.cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped) && dropped) countDropped(dropped);

  std::unique_lock lock(gCollector.mutex);
  const std::vector<Buffer> buffers = std::exchange(gCollector.returned, {});
  lock.unlock();
  // Each thread can have buffers of its own, so a device's record may come after its work.
  forEachRecord(buffers, [&](const CUpti_Activity& record) { work.learn(record); });
  forEachRecord(buffers, [&](const CUpti_Activity& record) { work.add(record); });
  for (const Buffer& buffer : buffers) free(buffer.bytes);
}

// CUPTI's own periodic flush returns only full buffers, which would leave the live view far behind.
void* collectUntilExit(void*) {
  tIsCollector = true;
  DeviceWork work;
  std::unique_lock lock(gCollector.mutex);
  while (!gCollector.isDone) {
    const bool isLast =
        gCollector.changed.wait_for(lock, kFlushInterval, [] { return gCollector.isExiting; });
    lock.unlock();
    collect(work, isLast ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    lock.lock();
    gCollector.isDone = isLast;
  }
  gCollector.changed.notify_all();
  return nullptr;
}

void finish() {
  if (gIsForked) return;
  std::unique_lock lock(gCollector.mutex);
  gCollector.isExiting = true;
  gCollector.changed.notify_all();
  gCollector.changed.wait_for(lock, kExitPatience, [] { return gCollector.isDone; });
}

}  // namespace

CUptiResult startCollecting() {
  pthread_atfork(nullptr, nullptr, [] { gIsForked = true; });
  // CUPTI wants its clock before any kind is enabled.
  if (const CUptiResult error = gCupti.cuptiActivityRegisterTimestampCallback(cuptiClock)) return error;
  if (const CUptiResult error = gCupti.cuptiActivityRegisterCallbacks(lendBuffer, takeBuffer)) return error;
  // The plain kind for kernels would make them run one at a time.
  if (const CUptiResult error = gCupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
    return error;
  // Kernels are worth having even where one of these is refused.
  for (const CUpti_ActivityKind kind : kKinds) gCupti.cuptiActivityEnable(kind);

  pthread_t thread;
  if (!startOwnThread(thread, "warpline", collectUntilExit, nullptr)) return CUPTI_ERROR_OUT_OF_MEMORY;
  pthread_detach(thread);
  // CUPTI and the driver are loaded by now, so this runs before what tears them down.
  atexit(finish);
  return CUPTI_SUCCESS;
}

void stopFlushing() { gFlushes = false; }

bool isProgramThread() { return !gIsForked && !tIsCollector; }

}  // namespace warpline::cuda
