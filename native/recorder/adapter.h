// What libwarpline offers the adapters that translate a runtime's calls. It is not a public interface.
#pragma once

#include <pthread.h>

#include <span>

#include "format.h"

#define WARPLINE_LIBRARY
#include "include/warpline.h"

#pragma GCC visibility push(default)
namespace warpline {

// An open record, or 0.
using Handle = uint64_t;

// The top of a stack of external ids.
struct External {
  uint64_t id;
  NameId name;
  // The id of the slice that draws it, or 0.
  uint32_t slice;
};

// An API call, and what the device work that it launches inherits.
struct Call {
  // The kinds that were being recorded when it began.
  uint32_t activities = 0;
  uint32_t correlation = 0;
  int64_t startNs = 0;
  Handle handle = 0;
  uint32_t attributionCount = 0;
  Arg attribution[5];
};

struct DeviceOp {
  Kind kind;
  NameId name;
  uint32_t queue;
  uint32_t correlation;
  int64_t startNs;
  int64_t endNs;
};

// Nothing else here may be called unless this is true.
bool isRecorded();

int64_t now();

// 0 if it finds no room, and then so does any record that uses it.
NameId intern(const char* text);

void beginCall(Call& call, const char* name);
// `result` may be null.
void endCall(const Call& call, const char* result);

// Each gives a number that is unique in the recording. A queue's is 0 if it finds no room.
uint32_t numberDevice();
uint32_t defineQueue(uint32_t device, const char* deviceType, const char* deviceName);

// Device work is announced when it is launched and added once it has run. What never is, gets reported.
void expectDeviceOp();
void addDeviceOp(const DeviceOp& op, std::span<const Arg> args);

Handle beginMemoryObject(const Call& call, const char* name, std::span<const Arg> args);
void endRecord(Handle handle);

// A thread of the recorder's own, which has no sequence number and whose own doings are not recorded.
bool startOwnThread(pthread_t& handle, const char* name, void* (*routine)(void*), void* argument);

}  // namespace warpline
#pragma GCC visibility pop
