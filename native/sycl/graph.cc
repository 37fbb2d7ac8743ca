#include "graph.h"

#include <utility>

#include "memory.h"
#include "queues.h"
#include "usm.h"

namespace warpline::sycl {
namespace {

constexpr size_t kGenerationSlices = 1 << 17;
constexpr size_t kMaxListed = 256;

void addOnce(std::vector<uint32_t>& ids, uint32_t id) {
  if (id && ids.size() < kMaxListed && std::ranges::find(ids, id) == ids.end()) ids.push_back(id);
}

// A kernel's name is the symbol of its name type, which the runtime has demangled.
std::string withoutTypeinfo(std::string_view name) {
  constexpr std::string_view kPrefix = "typeinfo name for ";
  return std::string(name.substr(name.starts_with(kPrefix) ? kPrefix.size() : 0));
}

void describe(Node& node, const Notification& told) {
  // The kind of one of the queue's shortcuts ends in that function's name.
  const std::string_view kind = told.label();
  const size_t shortcut = kind.find("::");
  std::string name = withoutTypeinfo(told.text("kernel_name"));
  if (name.empty()) name = shortcut == kind.npos ? told.name() : kind.substr(shortcut + 2);
  node.slice = newSliceId();
  node.name = intern(name.empty() ? "command group" : name.c_str());
  if (!told.text("enqueue_kernel_data").empty()) node.args.text("kernel", name.c_str());
  if (const uint64_t bytes = told.number("memory_size")) node.args.count("bytes", bytes);
  if (kind == "command_group_node" || shortcut != kind.npos)
    node.args.append(told.source(shortcut != kind.npos));
  addOnce(node.objects, findObject(told.number("memory_object")));
  if (shortcut == kind.npos) return;
  for (const char* key : {"memory_ptr", "src_memory_ptr", "dest_memory_ptr"})
    addOnce(node.objects, findAllocation(told.number(key)));
}

uint32_t findSlice(const State& all, uint64_t event) {
  for (const auto* slices : {&all.slices, &all.olderSlices}) {
    if (const auto found = slices->find(event); found != slices->end()) return found->second;
  }
  return 0;
}

}  // namespace

void createNode(const Notification& told) {
  const uint32_t activities = activitiesNow();
  Node node;
  if (activities) node.args = describeQueue(told);
  if (activities & WARPLINE_CORRELATION) describe(node, told);
  if (told.label() == "memory_allocation_node" || told.label() == "sub_buffer_creation_node")
    node.allocatesFor = findObject(told.number("memory_object"));

  State& all = state();
  const std::lock_guard lock(all.mutex);
  if (all.slices.size() == kGenerationSlices) all.olderSlices = std::exchange(all.slices, {});
  // Even 0 is kept, since an event's id can be used again.
  all.slices[told.id()] = node.slice;
  if (node.slice || node.allocatesFor)
    all.nodes[told.id()] = std::move(node);
  else
    all.nodes.erase(told.id());
}

// Each accessor of a command group gives at least one edge, which names its buffer.
void createEdge(const Notification& told) {
  if (!told.event) return;
  const uint32_t object = findObject(told.number("memory_object"));
  State& all = state();
  const std::lock_guard lock(all.mutex);
  const auto target = all.nodes.find(told.event->targetId);
  if (target == all.nodes.end()) return;
  addOnce(target->second.objects, object);
  addOnce(target->second.dependencies, findSlice(all, told.event->sourceId));
}

Node takeNode(const Notification& told) {
  State& all = state();
  const std::lock_guard lock(all.mutex);
  auto entry = all.nodes.extract(told.id());
  return entry ? std::move(entry.mapped()) : Node();
}

}  // namespace warpline::sycl
