#include "counters.h"

#include <sys/ioctl.h>

#include "perf_events.h"

namespace warpline::opencl {
namespace {

// Sums over the runtime's workers and the calling thread, which some runtimes put to work while it waits.
class CpuCounters : public CounterSource {
 public:
  ~CpuCounters() override {
    for (const Counter& counter : counters_) std::ranges::for_each(counter.files, close);
  }

  std::string start(std::span<const std::string> names) override {
    std::vector<pid_t> threads = runtimeWorkers();
    threads.push_back(0);
    for (const std::string& name : names) {
      const auto event =
          std::ranges::find_if(kPerfEvents, [&](const PerfEvent& one) { return one.name == name; });
      if (event == std::end(kPerfEvents)) return "there is no counter " + name;
      Counter& counter = counters_.emplace_back(Counter{name, {}});
      for (const pid_t thread : threads) {
        const int file = event->open(thread);
        if (file >= 0) counter.files.push_back(file);
        // A worker may just have ended.
        if (file < 0 && errno != ESRCH) return name + " could not be opened: " + strerror(errno);
      }
    }
    switchAll(PERF_EVENT_IOC_ENABLE);
    return "";
  }

  std::string stop(Args& values) override {
    switchAll(PERF_EVENT_IOC_DISABLE);
    std::string failure;
    for (const Counter& counter : counters_) {
      uint64_t sum = 0;
      const bool isWhole = std::ranges::all_of(counter.files, [&](int file) {
        struct {
          uint64_t value, enabledNs, runningNs;
        } reading{};
        const bool isRead = read(file, &reading, sizeof reading) == sizeof reading;
        sum += reading.value;
        return isRead && reading.runningNs == reading.enabledNs;
      });
      if (isWhole)
        values.count(("counter " + counter.name).c_str(), sum);
      else
        failure = counter.name + " did not run throughout; try a lower --counters-per-pass";
    }
    return failure;
  }

 private:
  struct Counter {
    std::string name;
    std::vector<int> files;
  };

  void switchAll(unsigned long request) {
    for (const Counter& counter : counters_) {
      for (const int file : counter.files) ioctl(file, request, 0);
    }
  }

  std::vector<Counter> counters_;
};

}  // namespace

std::unique_ptr<CounterSource> countersFor(const Device& device) {
  return device.type & CL_DEVICE_TYPE_CPU ? std::make_unique<CpuCounters>() : nullptr;
}

}  // namespace warpline::opencl
