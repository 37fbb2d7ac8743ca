#include "queues.h"

#include "state.h"

namespace warpline::sycl {
namespace {

const char* knownDeviceType(State& all, uint64_t device) {
  const auto known = all.deviceTypes.find(device);
  return known == all.deviceTypes.end() ? nullptr : known->second;
}

void write(uint64_t id, Queue& queue, const char* deviceType) {
  if (queue.args.empty()) return;
  std::string name = "SYCL queue " + std::to_string(id);
  if (deviceType) {
    name = name + " (" + deviceType + ")";
    queue.args.text("device type", deviceType);
  }
  queue.record = addRecord(
      {.kind = Kind::AsyncRange, .isOpen = true, .name = intern(name.c_str()), .startNs = queue.startNs},
      queue.args);
  queue.args.clear();
}

}  // namespace

const char* readDeviceType(const Notification& told) {
  const std::string_view type = told.text("sycl_device_type");
  if (type == "HOST") return "host";
  if (type == "CPU") return "CPU";
  if (type == "GPU") return "GPU";
  return type == "ACCELERATOR" ? "accelerator" : nullptr;
}

void createQueue(const Notification& told) {
  if (!(activitiesNow() & WARPLINE_API_CALLS)) return;
  const uint64_t id = told.number("queue_id");
  Queue queue{told.number("sycl_device"), now()};
  queue.args.count("queue", id);
  queue.args.text("device name", std::string(told.text("sycl_device_name")).c_str());
  queue.args.text("in order", told.number("is_inorder") ? "yes" : "no");
  queue.args.append(told.source(false));
  State& all = state();
  const std::lock_guard lock(all.mutex);
  if (const char* type = knownDeviceType(all, queue.device)) write(id, queue, type);
  all.queues[id] = std::move(queue);
}

void destroyQueue(const Notification& told) {
  const uint64_t id = told.number("queue_id");
  State& all = state();
  const std::lock_guard lock(all.mutex);
  const auto entry = all.queues.extract(id);
  if (!entry) return;
  write(id, entry.mapped(), knownDeviceType(all, entry.mapped().device));
  endRecord(entry.mapped().record);
}

Args describeQueue(const Notification& told) {
  const char* type = readDeviceType(told);
  const uint64_t id = currentQueue();
  const uint64_t device = told.number("sycl_device");
  Args args;
  if (id) args.count("queue", id);

  State& all = state();
  const std::lock_guard lock(all.mutex);
  if (!type) type = knownDeviceType(all, device);
  if (!type) return args;
  args.text("device type", type);
  if (!device || !all.deviceTypes.try_emplace(device, type).second) return args;
  for (auto& [otherId, other] : all.queues) {
    if (other.device == device) write(otherId, other, type);
  }
  return args;
}

}  // namespace warpline::sycl
