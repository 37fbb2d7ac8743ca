// What NVTX sees. Each library of the program has its own copy of NVTX, which calls in at its first use.
#include "events.h"
#include "state.h"
#include "text.h"

namespace warpline::nvtx {
namespace {

Event eventOf(const char* text) { return {.messageType = MessageType::Narrow, .message{.narrow = text}}; }
Event eventOf(const wchar_t* text) { return {.messageType = MessageType::Wide, .message{.wide = text}}; }

template <auto function>
auto withEvent(const Event* event) {
  return function(nullptr, event);
}

template <auto function, typename Char>
auto withText(const Char* text) {
  const Event event = eventOf(text);
  return function(nullptr, &event);
}

template <typename Char>
void nameDomainCategory(Domain domain, uint32_t category, const Char* name) {
  nameCategory(domain, category, Text(name).get());
}

template <typename Char>
void nameDefaultCategory(uint32_t category, const Char* name) {
  nameDomainCategory(nullptr, category, name);
}

// Many programs pass pthread_self(), cut to 32 bits, where the system's id is asked for.
template <typename Char>
void nameOsThread(uint32_t id, const Char* name) {
  if (id == static_cast<uint32_t>(pthread_self()))
    nameThread(WARPLINE_BY_HANDLE, pthread_self(), Text(name).get());
  else
    nameThread(WARPLINE_BY_SYSTEM_ID, id, Text(name).get());
}

const void* createResource(Domain, const Resource* resource) {
  if (!resource) return nullptr;
  const Text name(resource->messageType, resource->message);
  if (resource->type == ResourceType::SystemThread)
    nameThread(WARPLINE_BY_SYSTEM_ID, resource->identifier, name.get());
  if (resource->type == ResourceType::PosixThread)
    nameThread(WARPLINE_BY_HANDLE, resource->identifier, name.get());
  static constexpr char kAnyResource = 0;
  return &kAnyResource;
}

template <typename Char>
Domain createDomain(const Char* name) {
  return keep(Text(name).get());
}

template <typename Char>
RegisteredString registerString(Domain, const Char* text) {
  return keep(Text(text).get());
}

// NVTX turns the slots that are left alone into functions that do nothing.
template <typename Slot>
class Slots {
 public:
  Slots(const Callbacks& callbacks, Module module) {
    if (!callbacks.getSlots(module, &slots_, &count_)) count_ = 0;
  }

  template <typename Result, typename... Params>
  void set(Slot slot, Result (*function)(Params...)) const {
    const auto index = static_cast<unsigned>(slot);
    if (index < count_ && slots_[index]) *slots_[index] = reinterpret_cast<Function>(function);
  }

 private:
  Function** slots_ = nullptr;
  unsigned count_ = 0;
};

void fill(const Slots<CoreSlot>& slots) {
  using enum CoreSlot;
  slots.set(MarkEx, withEvent<mark>);
  slots.set(MarkA, withText<mark, char>);
  slots.set(MarkW, withText<mark, wchar_t>);
  slots.set(RangeStartEx, withEvent<startRange>);
  slots.set(RangeStartA, withText<startRange, char>);
  slots.set(RangeStartW, withText<startRange, wchar_t>);
  slots.set(RangeEnd, endRange);
  slots.set(RangePushEx, withEvent<pushRange>);
  slots.set(RangePushA, withText<pushRange, char>);
  slots.set(RangePushW, withText<pushRange, wchar_t>);
  slots.set(
      RangePop, +[] { return popRange(nullptr); });
  slots.set(NameCategoryA, nameDefaultCategory<char>);
  slots.set(NameCategoryW, nameDefaultCategory<wchar_t>);
  slots.set(NameOsThreadA, nameOsThread<char>);
  slots.set(NameOsThreadW, nameOsThread<wchar_t>);
}

void fill(const Slots<DomainSlot>& slots) {
  using enum DomainSlot;
  slots.set(MarkEx, mark);
  slots.set(RangeStartEx, startRange);
  slots.set(
      RangeEnd, +[](Domain, RangeId id) { endRange(id); });
  slots.set(RangePushEx, pushRange);
  slots.set(RangePop, popRange);
  slots.set(ResourceCreate, createResource);
  slots.set(NameCategoryA, nameDomainCategory<char>);
  slots.set(NameCategoryW, nameDomainCategory<wchar_t>);
  slots.set(RegisterStringA, registerString<char>);
  slots.set(RegisterStringW, registerString<wchar_t>);
  slots.set(CreateA, createDomain<char>);
  slots.set(CreateW, createDomain<wchar_t>);
}

}  // namespace

// After a 0, NVTX behaves as if there were no tool.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(GetExportTable getTable) {
  const auto* callbacks = static_cast<const Callbacks*>(getTable(kCallbacksTable));
  if (!isRecorded() || !callbacks || callbacks->size < sizeof *callbacks) return 0;
  fill(Slots<CoreSlot>(*callbacks, Module::Core));
  fill(Slots<DomainSlot>(*callbacks, Module::Domains));
  return 1;
}

}  // namespace warpline::nvtx
