#include "memory.h"

#include <cxxabi.h>

#include <numeric>

#include "state.h"
#include "words.h"

namespace warpline::sycl {
namespace {

// An image releases its backend memory after it has reported its destruction.
thread_local struct {
  uintptr_t handle;
  uint32_t id;
} tDestroyedImage;

bool isWanted() { return activitiesNow() & WARPLINE_MEMORY_OBJECTS; }

void addElement(Args& args, const char* mangledType, uint32_t size) {
  if (mangledType) {
    char* readable = abi::__cxa_demangle(mangledType, nullptr, nullptr, nullptr);
    args.text("element type", readable ? readable : mangledType);
    free(readable);
  }
  args.count("element size", size);
}

template <typename Data>
std::span<const size_t> rangeOf(const Data& data) {
  return {data.range, std::min<size_t>(data.dimensions, std::size(data.range))};
}

uint64_t bytesOf(std::span<const size_t> range, uint64_t elementSize) {
  return std::accumulate(range.begin(), range.end(), elementSize, std::multiplies());
}

Args describeShape(std::span<const size_t> range, uint64_t bytes) {
  Args args;
  args.count("bytes", bytes);
  args.count("dimensions", range.size());
  args.list("range", ArgType::Unsigned, range);
  return args;
}

void beginObject(uintptr_t handle, uint64_t bytes, const MemoryObject& object) {
  State& all = state();
  const std::lock_guard lock(all.mutex);
  if (object.id) all.objects[handle] = {object.id, bytes, object.record};
}

uint32_t endObject(uintptr_t handle) {
  State& all = state();
  const std::lock_guard lock(all.mutex);
  const auto entry = all.objects.extract(handle);
  if (!entry) return 0;
  for (const Handle subBuffer : entry.mapped().subBuffers) endRecord(subBuffer);
  endRecord(entry.mapped().record);
  return entry.mapped().id;
}

// 0 for what is as large as the buffer, and so is a copy of it or a reinterpretation.
uint32_t findParent(uintptr_t handle, uint64_t bytes) {
  State& all = state();
  const std::lock_guard lock(all.mutex);
  const auto parent = all.objects.find(handle);
  return parent != all.objects.end() && bytes < parent->second.bytes ? parent->second.id : 0;
}

void addSubBuffer(uintptr_t parentHandle, Handle record) {
  State& all = state();
  const std::lock_guard lock(all.mutex);
  if (const auto parent = all.objects.find(parentHandle); parent != all.objects.end())
    parent->second.subBuffers.push_back(record);
}

void addEvent(const char* name, uint32_t object, Args args) {
  if (object) args.list<uint32_t>("memory objects", ArgType::Unsigned, {&object, 1});
  addInstant(WARPLINE_MEMORY_OBJECTS, Kind::MemoryEvent, name, args);
}

void addAssociation(const char* name, const AssociationData& data) {
  if (!isWanted()) return;
  Args args;
  args.add("handle", ArgType::Address, data.memory);
  const uint32_t object = findObject(data.object);
  addEvent(name, !object && data.object == tDestroyedImage.handle ? tDestroyedImage.id : object, args);
}

void addAccessor(const Notification& told, uintptr_t handle, std::string_view target, std::string_view mode,
                 std::span<const Arg> more = {}) {
  Args args;
  args.text("target", target.data());
  args.text("mode", mode.data());
  args.append(more);
  args.append(told.source());
  const bool isOnHost = target == "host_buffer" || target == "host_image";
  addEvent(isOnHost ? "SYCL host accessor" : "SYCL accessor", findObject(handle), args);
}

}  // namespace

void constructBuffer(const Notification& told) {
  const uint32_t activities = activitiesNow();
  if (!(activities & WARPLINE_MEMORY_OBJECTS)) return;
  const auto& buffer = told.as<BufferData>();
  const uint64_t bytes = bytesOf(rangeOf(buffer), buffer.elementSize);
  // What is made from another buffer has that one's handle, twice.
  const bool isView = buffer.hostObject == buffer.object;
  const uint32_t parent = isView ? findParent(buffer.object, bytes) : 0;
  if (isView && !parent) return;

  Args args = describeShape(rangeOf(buffer), bytes);
  addElement(args, buffer.elementType, buffer.elementSize);
  if (parent) args.count("part of", parent);
  args.append(told.source());
  const auto object = beginMemoryObject(activities, now(), parent ? "SYCL sub-buffer" : "SYCL buffer", args);
  if (parent)
    addSubBuffer(buffer.object, object->record);
  else
    beginObject(buffer.object, bytes, *object);
}

void destructBuffer(const Notification& told) { endObject(told.as<BufferData>().object); }

void accessBuffer(const Notification& told) {
  const auto& accessor = told.as<AccessorData>();
  if (isWanted()) addAccessor(told, accessor.object, kTargets[accessor.target], kModes[accessor.mode]);
}

void associate(const Notification& told) { addAssociation("SYCL associate", told.as<AssociationData>()); }

void release(const Notification& told) { addAssociation("SYCL release", told.as<AssociationData>()); }

void constructImage(const Notification& told) {
  const uint32_t activities = activitiesNow();
  if (!(activities & WARPLINE_MEMORY_OBJECTS)) return;
  const auto& image = told.as<ImageData>();
  const uint64_t bytes = bytesOf(rangeOf(image), pixelBytes(image.format));
  Args args = describeShape(rangeOf(image), bytes);
  args.text("format", kFormats[image.format].data());
  args.count("element size", pixelBytes(image.format));
  if (image.addressing) args.text("addressing", kAddressing[*image.addressing].data());
  if (image.normalization) args.text("coordinates", kNormalization[*image.normalization].data());
  if (image.filtering) args.text("filtering", kFiltering[*image.filtering].data());
  args.append(told.source());
  const char* name = image.addressing ? "SYCL sampled image" : "SYCL unsampled image";
  beginObject(image.object, bytes, *beginMemoryObject(activities, now(), name, args));
}

void destructImage(const Notification& told) {
  const uintptr_t handle = told.as<ImageData>().object;
  tDestroyedImage = {handle, endObject(handle)};
}

void accessImage(const Notification& told) {
  if (!isWanted()) return;
  const auto& accessor = told.as<ImageAccessorData>();
  Args element;
  addElement(element, accessor.elementType, accessor.elementSize);
  addAccessor(told, accessor.object, accessor.target ? kImageTargets[*accessor.target] : "host_image",
              accessor.mode ? kModes[*accessor.mode] : "read", element);
}

uint32_t findObject(uintptr_t handle) {
  State& all = state();
  const std::lock_guard lock(all.mutex);
  const auto found = all.objects.find(handle);
  return found == all.objects.end() ? 0 : found->second.id;
}

}  // namespace warpline::sycl
