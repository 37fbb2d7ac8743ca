// What NVTX and a tool agree on. e2e/programs/nvtx/abi_check.cc holds it against NVIDIA's headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpline::nvtx {

// A tool chooses what its handles point to. A null domain is the default one.
using Domain = const char*;
using RegisteredString = const char*;
using RangeId = uint64_t;

enum class MessageType : int32_t { Narrow = 1, Wide, Registered };
enum class PayloadType : int32_t { Uint64 = 1, Int64, Double, Uint32, Int32, Float };
enum class ColorType : int32_t { Argb = 1 };
enum class ResourceType : int32_t { SystemThread = 0x10003, PosixThread };

union Message {
  const char* narrow;
  const wchar_t* wide;
  RegisteredString registered;
};

struct Event {
  uint16_t version;
  uint16_t size;
  uint32_t category;
  ColorType colorType;
  uint32_t color;
  PayloadType payloadType;
  int32_t reserved;
  union {
    uint64_t uint64;
    double real64;
    uint32_t uint32;
    int32_t int32;
    float real32;
  } payload;
  MessageType messageType;
  Message message;
};

struct Resource {
  uint16_t version;
  uint16_t size;
  ResourceType type;
  uint64_t identifier;
  MessageType messageType;
  Message message;
};

enum class Module : uint32_t { Core = 1, Domains = 5 };

enum class CoreSlot {
  MarkEx = 1,
  MarkA,
  MarkW,
  RangeStartEx,
  RangeStartA,
  RangeStartW,
  RangeEnd,
  RangePushEx,
  RangePushA,
  RangePushW,
  RangePop,
  NameCategoryA,
  NameCategoryW,
  NameOsThreadA,
  NameOsThreadW,
};

enum class DomainSlot {
  MarkEx = 1,
  RangeStartEx,
  RangeEnd,
  RangePushEx,
  RangePop,
  ResourceCreate,
  NameCategoryA = 8,
  NameCategoryW,
  RegisterStringA,
  RegisterStringW,
  CreateA,
  CreateW,
};

using Function = void (*)();

constexpr uint32_t kCallbacksTable = 1;

struct Callbacks {
  size_t size;
  // Gives the addresses of a module's function pointers. It returns 0 for a module that it lacks.
  int (*getSlots)(Module module, Function*** slots, unsigned* count);
};

using GetExportTable = const void* (*)(uint32_t table);

}  // namespace warpline::nvtx
