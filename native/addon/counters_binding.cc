#include "bindings.h"

#ifdef __linux__

#include <cerrno>

#include "../opencl/perf_events.h"

namespace {

Napi::Value listCounters(const Napi::CallbackInfo& info) {
  Napi::Array list = Napi::Array::New(info.Env());
  for (const warpline::PerfEvent& event : warpline::kPerfEvents) {
    const int file = event.open(0);
    const int error = file < 0 ? errno : 0;
    if (file >= 0) close(file);
    Napi::Object counter = Napi::Object::New(info.Env());
    counter["name"] = event.name;
    counter["description"] = event.description;
    counter["isHardware"] = event.type != PERF_TYPE_SOFTWARE;
    counter["errno"] = static_cast<double>(error);
    list[list.Length()] = counter;
  }
  return list;
}

}  // namespace

void warpline::exportCounters(Napi::Env env, Napi::Object exports) {
  exports["listCounters"] = Napi::Function::New(env, listCounters);
}

#else

void warpline::exportCounters(Napi::Env, Napi::Object) {}

#endif
