// Checks the adapter's own declarations against the real headers.
#pragma once

#include <xpti/xpti_trace_framework.h>

#include <sycl/sycl.hpp>

#include "../../../native/sycl/words.h"
#include "../../../native/sycl/xpti.h"

namespace own = warpline::sycl;

#define SAME_POINT(ours, theirs) \
  static_assert(uint16_t(own::Point::ours) == uint16_t(xpti::trace_point_type_t::theirs))
SAME_POINT(NodeCreate, node_create);
SAME_POINT(EdgeCreate, edge_create);
SAME_POINT(TaskBegin, task_begin);
SAME_POINT(TaskEnd, task_end);
SAME_POINT(BarrierBegin, barrier_begin);
SAME_POINT(BarrierEnd, barrier_end);
SAME_POINT(WaitBegin, wait_begin);
SAME_POINT(WaitEnd, wait_end);
SAME_POINT(AllocBegin, mem_alloc_begin);
SAME_POINT(AllocEnd, mem_alloc_end);
SAME_POINT(FreeBegin, mem_release_begin);
SAME_POINT(Construct, offload_alloc_memory_object_construct);
SAME_POINT(Destruct, offload_alloc_memory_object_destruct);
SAME_POINT(Associate, offload_alloc_memory_object_associate);
SAME_POINT(Release, offload_alloc_memory_object_release);
SAME_POINT(Accessor, offload_alloc_accessor);
SAME_POINT(QueueCreate, queue_create);
SAME_POINT(QueueDestroy, queue_destroy);
SAME_POINT(Diagnostics, diagnostics);

#define SAME_FIELD(Ours, ours, Theirs, theirs)                                 \
  static_assert(offsetof(own::Ours, ours) == offsetof(xpti::Theirs, theirs) && \
                std::is_same_v<decltype(own::Ours::ours), decltype(xpti::Theirs::theirs)>)
SAME_FIELD(Payload, name, payload_t, name);
SAME_FIELD(Payload, file, payload_t, source_file);
SAME_FIELD(Payload, line, payload_t, line_no);
SAME_FIELD(Event, id, trace_event_data_t, unique_id);
SAME_FIELD(Event, sourceId, trace_event_data_t, source_id);
SAME_FIELD(Event, targetId, trace_event_data_t, target_id);
SAME_FIELD(Value, size, object_data_t, size);
SAME_FIELD(Value, bytes, object_data_t, data);
SAME_FIELD(Value, type, object_data_t, type);
SAME_FIELD(BufferData, object, offload_buffer_data_t, user_object_handle);
SAME_FIELD(BufferData, hostObject, offload_buffer_data_t, host_object_handle);
SAME_FIELD(BufferData, elementType, offload_buffer_data_t, element_type);
SAME_FIELD(BufferData, elementSize, offload_buffer_data_t, element_size);
SAME_FIELD(BufferData, dimensions, offload_buffer_data_t, dim);
SAME_FIELD(BufferData, range, offload_buffer_data_t, range);
SAME_FIELD(ImageData, object, offload_image_data_t, user_object_handle);
SAME_FIELD(ImageData, dimensions, offload_image_data_t, dim);
SAME_FIELD(ImageData, range, offload_image_data_t, range);
SAME_FIELD(ImageData, format, offload_image_data_t, format);
SAME_FIELD(ImageData, addressing, offload_image_data_t, addressing);
SAME_FIELD(ImageData, normalization, offload_image_data_t, coordinate_normalization);
SAME_FIELD(ImageData, filtering, offload_image_data_t, filtering);
SAME_FIELD(AssociationData, object, offload_association_data_t, user_object_handle);
SAME_FIELD(AssociationData, memory, offload_association_data_t, mem_object_handle);
SAME_FIELD(AccessorData, object, offload_accessor_data_t, buffer_handle);
SAME_FIELD(AccessorData, target, offload_accessor_data_t, target);
SAME_FIELD(AccessorData, mode, offload_accessor_data_t, mode);
SAME_FIELD(ImageAccessorData, object, offload_image_accessor_data_t, image_handle);
SAME_FIELD(ImageAccessorData, target, offload_image_accessor_data_t, target);
SAME_FIELD(ImageAccessorData, mode, offload_image_accessor_data_t, mode);
SAME_FIELD(ImageAccessorData, elementType, offload_image_accessor_data_t, element_type);
SAME_FIELD(ImageAccessorData, elementSize, offload_image_accessor_data_t, element_size);
static_assert(sizeof(own::Value) == sizeof(xpti::object_data_t));
static_assert(std::is_same_v<own::MetadataIds, xpti::metadata_t>);

template <typename... Ours, typename... Theirs, typename OurResult, typename TheirResult>
constexpr bool haveSameSizes(OurResult (*)(Ours...), TheirResult (*)(Theirs...)) {
  return sizeof(OurResult) == sizeof(TheirResult) && ((sizeof(Ours) == sizeof(Theirs)) && ...);
}

#define SAME_FUNCTION(ours, theirs) static_assert(haveSameSizes(own::Dispatcher{}.ours, decltype(&theirs){}))
SAME_FUNCTION(registerStream, xptiRegisterStream);
SAME_FUNCTION(registerCallback, xptiRegisterCallback);
SAME_FUNCTION(queryPayload, xptiQueryPayload);
SAME_FUNCTION(queryMetadata, xptiQueryMetadata);
SAME_FUNCTION(lookupString, xptiLookupString);
SAME_FUNCTION(lookupObject, xptiLookupObject);
SAME_FUNCTION(getStashedTuple, xptiGetStashedTuple);

#define SAME_WORD(table, Enum, word) static_assert(own::table[uint32_t(sycl::Enum::word)] == #word)
SAME_WORD(kTargets, target, device);
SAME_WORD(kTargets, target, constant_buffer);
SAME_WORD(kTargets, target, local);
SAME_WORD(kTargets, target, image);
SAME_WORD(kTargets, target, host_buffer);
SAME_WORD(kTargets, target, host_image);
SAME_WORD(kTargets, target, image_array);
SAME_WORD(kTargets, target, host_task);
SAME_WORD(kImageTargets, image_target, device);
SAME_WORD(kImageTargets, image_target, host_task);
SAME_WORD(kModes, access_mode, read);
SAME_WORD(kModes, access_mode, write);
SAME_WORD(kModes, access_mode, read_write);
SAME_WORD(kModes, access_mode, discard_write);
SAME_WORD(kModes, access_mode, discard_read_write);
SAME_WORD(kModes, access_mode, atomic);
SAME_WORD(kAddressing, addressing_mode, none);
SAME_WORD(kAddressing, addressing_mode, clamp_to_edge);
SAME_WORD(kAddressing, addressing_mode, clamp);
SAME_WORD(kAddressing, addressing_mode, repeat);
SAME_WORD(kAddressing, addressing_mode, mirrored_repeat);
SAME_WORD(kFiltering, filtering_mode, nearest);
SAME_WORD(kFiltering, filtering_mode, linear);
SAME_WORD(kNormalization, coordinate_normalization_mode, unnormalized);
SAME_WORD(kNormalization, coordinate_normalization_mode, normalized);
SAME_WORD(kFormats, image_format, r8g8b8a8_unorm);
SAME_WORD(kFormats, image_format, r16g16b16a16_unorm);
SAME_WORD(kFormats, image_format, r8g8b8a8_sint);
SAME_WORD(kFormats, image_format, r16g16b16a16_sint);
SAME_WORD(kFormats, image_format, r32b32g32a32_sint);
SAME_WORD(kFormats, image_format, r8g8b8a8_uint);
SAME_WORD(kFormats, image_format, r16g16b16a16_uint);
SAME_WORD(kFormats, image_format, r32b32g32a32_uint);
SAME_WORD(kFormats, image_format, r16b16g16a16_sfloat);
SAME_WORD(kFormats, image_format, r32g32b32a32_sfloat);
SAME_WORD(kFormats, image_format, b8g8r8a8_unorm);
