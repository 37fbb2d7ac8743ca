#include "bindings.h"

#ifdef __linux__

#include <fcntl.h>

#include <cstring>

#include "../recorder/clock.h"
#include "../recorder/spool.h"

namespace warpline {
namespace {

int64_t integer(Napi::Value value) { return value.As<Napi::Number>().Int64Value(); }

// Warpline's own side of a recording's control block.
class SpoolObject : public Napi::ObjectWrap<SpoolObject> {
 public:
  explicit SpoolObject(const Napi::CallbackInfo& info) : ObjectWrap(info) {
    const std::string path = info[0].As<Napi::String>();
    const bool isNew = info[1].IsObject();
    const Napi::Object options = isNew ? info[1].As<Napi::Object>() : Napi::Object();
    const int code =
        isNew ? spool_.create(path.c_str(), integer(options["limitBytes"])) : spool_.open(path.c_str());
    if (code) {
      spool_.unmap();
      Napi::Error error = Napi::Error::New(info.Env(), strerror(code));
      error.Set("errno", Napi::Number::New(info.Env(), -code));
      throw error;
    }
    isOpen_ = true;
    if (!isNew) return;
    Header& header = spool_.header();
    header.fromNs = integer(options["fromNs"]);
    header.untilNs = integer(options["untilNs"]);
    header.flushesLines = options.Get("flushesLines").ToBoolean();
    header.ignoresHangUp = options.Get("ignoresHangUp").ToBoolean();
    header.switches = integer(options["switches"]);
  }

  ~SpoolObject() { spool_.unmap(); }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(
        env, "Spool",
        {InstanceMethod<&SpoolObject::setProgram>("setProgram"),
         InstanceMethod<&SpoolObject::setSwitches>("setSwitches"),
         InstanceMethod<&SpoolObject::setExit>("setExit"), InstanceMethod<&SpoolObject::clear>("clear"),
         InstanceMethod<&SpoolObject::read>("read"), InstanceMethod<&SpoolObject::close>("close")});
  }

 private:
  Spool& spool(const Napi::CallbackInfo& info) {
    if (!isOpen_) throw Napi::Error::New(info.Env(), "the recording is closed");
    return spool_;
  }

  void setProgram(const Napi::CallbackInfo& info) { spool(info).header().programPid = integer(info[0]); }

  void setSwitches(const Napi::CallbackInfo& info) {
    std::atomic<uint32_t>& switches = spool(info).header().switches;
    const uint32_t bits = integer(info[0]);
    if (info[1].ToBoolean())
      switches |= bits;
    else
      switches &= ~bits;
  }

  void setExit(const Napi::CallbackInfo& info) {
    Header& header = spool(info).header();
    header.exitCode = integer(info[0]);
    header.exitSignal = integer(info[1]);
    std::atomic_ref(header.exitedNs).store(nowNs(header));
  }

  void clear(const Napi::CallbackInfo& info) { spool(info).clear(); }

  Napi::Value read(const Napi::CallbackInfo& info) {
    const Header& header = spool(info).header();
    Napi::Object state = Napi::Object::New(info.Env());
    state["nowNs"] = static_cast<double>(nowNs(header));
    state["switches"] = static_cast<double>(header.switches);
    state["usedBytes"] = static_cast<double>(header.usedBytes);
    state["dropped"] = static_cast<double>(header.dropped);
    state["clearedNs"] = static_cast<double>(header.clearedNs);
    state["profiledKernels"] = static_cast<double>(header.profiledKernels);
    state["isDiskFull"] = header.isDiskFull != 0;
    state["isJoined"] = header.lastKey != 0;
    state["hasEvents"] = header.eventBlocks != 0;
    return state;
  }

  void close(const Napi::CallbackInfo&) {
    spool_.unmap();
    isOpen_ = false;
  }

  Spool spool_;
  bool isOpen_ = false;
};

}  // namespace

void exportSpool(Napi::Env env, Napi::Object exports) {
  exports["Spool"] = SpoolObject::define(env);
  exports["closeOnExec"] = Napi::Function::New(
      env, [](const Napi::CallbackInfo& info) { fcntl(integer(info[0]), F_SETFD, FD_CLOEXEC); });
}

}  // namespace warpline

#else

void warpline::exportSpool(Napi::Env, Napi::Object) {}

#endif
