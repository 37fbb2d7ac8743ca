#include <utility>

#include "events.h"

namespace warpline {

std::shared_ptr<MemoryObject> beginMemoryObject(uint32_t activities, int64_t startNs, const char* name,
                                                std::span<const Arg> args) {
  auto object = std::make_shared<MemoryObject>();
  ThreadWriter& writer = currentWriter();
  if (writer.isAllocatingBackend) {
    object->name = name;
    return writer.backendMemory = object;
  }
  if (!(activities & WARPLINE_MEMORY_OBJECTS)) return object;
  const uint32_t id = ++header().lastMemoryObject;
  object->record = addRecord(
      {.kind = Kind::MemoryObject, .isOpen = true, .name = intern(name), .startNs = startNs, .id = id}, args);
  if (object->record) object->id = id;
  return object;
}

void beginBackendMemory() { currentWriter().isAllocatingBackend = true; }

std::shared_ptr<MemoryObject> endBackendMemory() {
  ThreadWriter& writer = currentWriter();
  writer.isAllocatingBackend = false;
  return std::exchange(writer.backendMemory, nullptr);
}

}  // namespace warpline
