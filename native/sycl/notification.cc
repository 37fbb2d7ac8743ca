#include "notification.h"

#include <cstring>

namespace warpline::sycl {

Dispatcher gDispatcher;

namespace {

const Payload* payloadOf(Event* event) { return event ? gDispatcher.queryPayload(event) : nullptr; }

// Those that construct SYCL objects for the user. Intel's compiler gives a file's name without its folder.
constexpr std::string_view kHeaders[] = {"accessor.hpp",
                                         "accessor_image.hpp",
                                         "alloc_device.hpp",
                                         "alloc_host.hpp",
                                         "alloc_shared.hpp",
                                         "buffer.hpp",
                                         "enqueue_functions.hpp",
                                         "handler.hpp",
                                         "image.hpp",
                                         "memcpy2d.hpp",
                                         "queue.hpp",
                                         "reduction.hpp",
                                         "usm.hpp",
                                         "usm_allocator.hpp",
                                         "new_allocator.h",
                                         "optional",
                                         "stl_construct.h",
                                         "stl_pair.h",
                                         "tuple",
                                         "unique_ptr.h",
                                         "variant"};

// NDEBUG leaves the file out, and the dispatcher then puts "<unknown-file>".
bool isInUserCode(const Payload* payload) {
  if (!payload || !payload->file || !payload->line || payload->line == UINT32_MAX) return false;
  const std::string_view file = payload->file;
  return !file.empty() && file[0] != '<' && !isRuntimeHeader(payload->file) &&
         std::ranges::find(kHeaders, file) == std::end(kHeaders);
}

}  // namespace

std::string Notification::name() const {
  const Payload* payload = payloadOf(event);
  const std::string_view name = payload && payload->name ? payload->name : "";
  return std::string(name.substr(0, name.rfind("[0x")));
}

std::string_view Notification::text(std::string_view key) const {
  const MetadataIds* metadata = event ? gDispatcher.queryMetadata(event) : nullptr;
  if (!metadata) return {};
  for (const auto& [keyId, valueId] : *metadata) {
    const char* name = gDispatcher.lookupString(keyId);
    if (!name || name != key) continue;
    const Value value = gDispatcher.lookupObject(valueId);
    return {value.bytes, value.size};
  }
  return {};
}

uint64_t Notification::number(std::string_view key) const {
  uint64_t value = 0;
  text(key).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

Args Notification::source(bool isNamedAfterFunction) const {
  Args args;
  const Payload* payload = payloadOf(event);
  if (!isInUserCode(payload)) {
    args.append(callSite());
    return args;
  }
  args.text("source", (payload->file + (":" + std::to_string(payload->line))).c_str());
  if (isNamedAfterFunction) args.text("function", name().c_str());
  return args;
}

uint64_t currentQueue() {
  char* key;
  uint64_t value;
  return !gDispatcher.getStashedTuple(&key, value) && !strcmp(key, "queue_id") ? value : 0;
}

}  // namespace warpline::sycl
