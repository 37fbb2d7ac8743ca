// Compiles only if the adapter's own declarations agree with NVIDIA's.
#include <nvtx3/nvToolsExt.h>

#include "../../../native/nvtx/abi.h"

using namespace warpline::nvtx;

#define SAME(ours, theirs) static_assert(static_cast<long>(ours) == static_cast<long>(theirs));
#define FIELD(Ours, ours, Theirs, theirs)              \
  SAME(offsetof(Ours, ours), offsetof(Theirs, theirs)) \
  SAME(sizeof(Ours::ours), sizeof(Theirs::theirs))
#define EVENT(name) FIELD(Event, name, nvtxEventAttributes_t, name)
#define RESOURCE(ours, theirs) FIELD(Resource, ours, nvtxResourceAttributes_t, theirs)
#define CORE(name) SAME(CoreSlot::name, NVTX_CBID_CORE_##name)
#define DOMAIN(name) SAME(DomainSlot::name, NVTX_CBID_CORE2_Domain##name)

// clang-format off
SAME(sizeof(Event), sizeof(nvtxEventAttributes_t))
EVENT(category) EVENT(colorType) EVENT(color) EVENT(payloadType) EVENT(payload) EVENT(messageType) EVENT(message)
RESOURCE(type, identifierType) RESOURCE(identifier, identifier)
RESOURCE(messageType, messageType) RESOURCE(message, message)
SAME(sizeof(Callbacks), sizeof(NvtxExportTableCallbacks))
FIELD(Callbacks, getSlots, NvtxExportTableCallbacks, GetModuleFunctionTable)
SAME(sizeof(RangeId), sizeof(nvtxRangeId_t))

SAME(kCallbacksTable, NVTX_ETID_CALLBACKS)
SAME(Module::Core, NVTX_CB_MODULE_CORE) SAME(Module::Domains, NVTX_CB_MODULE_CORE2)
SAME(ColorType::Argb, NVTX_COLOR_ARGB)
SAME(MessageType::Narrow, NVTX_MESSAGE_TYPE_ASCII) SAME(MessageType::Wide, NVTX_MESSAGE_TYPE_UNICODE)
SAME(MessageType::Registered, NVTX_MESSAGE_TYPE_REGISTERED)
SAME(PayloadType::Uint64, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64) SAME(PayloadType::Int64, NVTX_PAYLOAD_TYPE_INT64)
SAME(PayloadType::Uint32, NVTX_PAYLOAD_TYPE_UNSIGNED_INT32) SAME(PayloadType::Int32, NVTX_PAYLOAD_TYPE_INT32)
SAME(PayloadType::Double, NVTX_PAYLOAD_TYPE_DOUBLE) SAME(PayloadType::Float, NVTX_PAYLOAD_TYPE_FLOAT)
SAME(ResourceType::SystemThread, NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE)
SAME(ResourceType::PosixThread, NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX)

CORE(MarkEx) CORE(MarkA) CORE(MarkW) CORE(RangeStartEx) CORE(RangeStartA) CORE(RangeStartW) CORE(RangeEnd)
CORE(RangePushEx) CORE(RangePushA) CORE(RangePushW) CORE(RangePop)
CORE(NameCategoryA) CORE(NameCategoryW) CORE(NameOsThreadA) CORE(NameOsThreadW)
DOMAIN(MarkEx) DOMAIN(RangeStartEx) DOMAIN(RangeEnd) DOMAIN(RangePushEx) DOMAIN(RangePop) DOMAIN(ResourceCreate)
DOMAIN(NameCategoryA) DOMAIN(NameCategoryW) DOMAIN(RegisterStringA) DOMAIN(RegisterStringW)
DOMAIN(CreateA) DOMAIN(CreateW)
    // clang-format on
