// Stands in for libcupti. It keeps to what the headers document, and ends a client that does not.
#include <pthread.h>

#include <cstring>

#include "../scenarios.h"
#include "layout_check.h"

namespace {

// It is held during buffer callbacks, as CUPTI's own is.
pthread_mutex_t gMutex = PTHREAD_MUTEX_INITIALIZER;

struct Lock {
  Lock() { pthread_mutex_lock(&gMutex); }
  ~Lock() { pthread_mutex_unlock(&gMutex); }
};

CUpti_CallbackFunc gSubscriber;
CUpti_TimestampCallbackFunc gClock;
CUpti_BuffersCallbackRequestFunc gRequest;
CUpti_BuffersCallbackCompleteFunc gComplete;
bool gDomains[CUPTI_CB_DOMAIN_SIZE];
bool gKinds[CUPTI_ACTIVITY_KIND_COUNT];

uint8_t* gBuffer;
size_t gSize, gUsed, gDropped;
bool gIsIncomplete;

constexpr size_t kRecordBytes = 256;

long setting(const char* name, long otherwise) { return getenv(name) ? atol(getenv(name)) : otherwise; }

void deliver() {
  if (gBuffer) gComplete(nullptr, 0, gBuffer, gSize, gUsed);
  gBuffer = nullptr;
  gIsIncomplete = false;
}

void addRecord(const void* record, size_t size) {
  const Lock lock;
  const CUpti_ActivityKind kind = static_cast<const CUpti_Activity*>(record)->kind;
  if (!gKinds[kind]) return;
  const Kernel* kernel =
      kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? static_cast<const Kernel*>(record) : nullptr;
  if (kernel && !strcmp(kernel->name, "dropped")) return void(++gDropped);
  if (gUsed + kRecordBytes > gSize) deliver();
  if (!gBuffer) {
    size_t maxRecords;
    gRequest(&gBuffer, &gSize, &maxRecords);
    gUsed = 0;
  }
  CHECK(gBuffer && reinterpret_cast<uintptr_t>(gBuffer) % 8 == 0 && size <= kRecordBytes);
  memcpy(gBuffer + gUsed, record, size);
  gUsed += kRecordBytes;
  if (kernel && !kernel->end) gIsIncomplete = true;
}

void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (gSubscriber && gDomains[domain]) gSubscriber(nullptr, domain, id, data);
}

}  // namespace

CUptiResult cuptiGetVersion(uint32_t* version) {
  *version = setting("STAND_IN_VERSION", CUPTI_API_VERSION);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** name) {
  *name = result == CUPTI_ERROR_NOT_INITIALIZED ? "CUPTI_ERROR_NOT_INITIALIZED" : nullptr;
  return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void*) {
  if (gSubscriber) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  gSubscriber = callback;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&gSubscriber);
  gStandInTool = {notify, addRecord, [] { return gClock ? gClock() : 1; }};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  gSubscriber = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain) {
  CHECK(handle == reinterpret_cast<CUpti_SubscriberHandle>(&gSubscriber));
  gDomains[domain] = enable;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  gClock = clock;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  gRequest = request;
  gComplete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  CHECK(gSubscriber && gClock && gRequest && kind != CUPTI_ACTIVITY_KIND_KERNEL);
  if (setting("STAND_IN_REFUSES", 0)) return CUPTI_ERROR_NOT_INITIALIZED;
  gKinds[kind] = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  const Lock lock;
  if (!gIsIncomplete || flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) deliver();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t usedBytes, CUpti_Activity** record) {
  uint8_t* next = *record ? reinterpret_cast<uint8_t*>(*record) + kRecordBytes : buffer;
  if (next >= buffer + usedBytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t* dropped) {
  const Lock lock;
  *dropped = gDropped;
  gDropped = 0;
  return CUPTI_SUCCESS;
}
