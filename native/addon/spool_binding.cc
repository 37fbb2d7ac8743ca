#include "bindings.h"

#ifdef __linux__

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <optional>

#include "../recorder/clock.h"
#include "keeper.h"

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
      spool_.close();
      throw systemError(info.Env(), code);
    }
    isOpen_ = true;
    if (!isNew) return;
    Header& header = spool_.header();
    header.fromNs = integer(options["fromNs"]);
    header.untilNs = integer(options["untilNs"]);
    header.flushesLines = options.Get("flushesLines").ToBoolean();
    header.isAttached = options.Get("isAttached").ToBoolean();
    header.rankFromOne = integer(options["rankFromOne"]);
    header.worldSize = integer(options["worldSize"]);
    const std::string host = options.Get("host").As<Napi::String>();
    host.copy(header.host, sizeof header.host, host.size() - std::min(host.size(), sizeof header.host));
    header.switches = integer(options["switches"]);
    keeper_.emplace(spool_);
  }

  ~SpoolObject() { release(); }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(
        env, "Spool",
        {InstanceMethod<&SpoolObject::setProgram>("setProgram"),
         InstanceMethod<&SpoolObject::setSampler>("setSampler"),
         InstanceMethod<&SpoolObject::setSwitches>("setSwitches"),
         InstanceMethod<&SpoolObject::setExit>("setExit"), InstanceMethod<&SpoolObject::clear>("clear"),
         InstanceMethod<&SpoolObject::key>("key"), InstanceMethod<&SpoolObject::read>("read"),
         InstanceMethod<&SpoolObject::close>("close")});
  }

 private:
  Spool& spool(const Napi::CallbackInfo& info) {
    if (!isOpen_) throw Napi::Error::New(info.Env(), "the recording is closed");
    return spool_;
  }

  void setProgram(const Napi::CallbackInfo& info) { spool(info).header().programPid = integer(info[0]); }

  void setSampler(const Napi::CallbackInfo& info) { spool(info).header().samplerPid = integer(info[0]); }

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
    state["growthError"] = static_cast<double>(header.growthError);
    state["untimedOps"] = static_cast<double>(header.untimedOps);
    state["isJoined"] = header.lastKey != 0;
    state["hasEvents"] = header.eventBlocks != 0;
    state["hasSamples"] = header.sampleBlocks != 0;
    return state;
  }

  Napi::Value key(const Napi::CallbackInfo& info) {
    return Napi::Buffer<RecordingKey>::Copy(info.Env(), &spool(info).key(), 1);
  }

  void close(const Napi::CallbackInfo&) { release(); }

  void release() {
    keeper_.reset();
    spool_.close();
    isOpen_ = false;
  }

  Spool spool_;
  std::optional<Keeper> keeper_;
  bool isOpen_ = false;
};

// True also where the file system has no locks to ask.
Napi::Value isLocked(const Napi::CallbackInfo& info) {
  const int file = open(info[0].As<Napi::String>().Utf8Value().c_str(), O_RDONLY | O_CLOEXEC);
  const bool isFree = !flock(file, LOCK_SH | LOCK_NB);
  close(file);
  return Napi::Boolean::New(info.Env(), !isFree);
}

}  // namespace

void exportSpool(Napi::Env env, Napi::Object exports) {
  exports["Spool"] = SpoolObject::define(env);
  exports["isLocked"] = Napi::Function::New(env, isLocked);
}

}  // namespace warpline

#else

void warpline::exportSpool(Napi::Env, Napi::Object) {}

#endif
