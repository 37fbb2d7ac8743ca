#include "bindings.h"
#include "json/splitter.h"
#include "window.h"

namespace warpline {
namespace {

SplitKeys readKeys(Napi::Object options) {
  SplitKeys keys{options.Get("enteredList").As<Napi::String>(), readStrings(options.Get("shape")), {}};
  const std::vector<std::string> numbers = readStrings(options.Get("numbers"));
  for (size_t at = 0; at < kPickedNumbers; ++at) keys.numbers[at] = numbers.at(at);
  keys.joinsElements = options.Get("joinsElements").ToBoolean();
  return keys;
}

class SplitterObject : public Napi::ObjectWrap<SplitterObject> {
 public:
  explicit SplitterObject(const Napi::CallbackInfo& info)
      : ObjectWrap(info), splitter_(readKeys(info[0].As<Napi::Object>()), info[1].ToBoolean()) {}

  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Splitter", {InstanceMethod<&SplitterObject::split>("split")});
  }

 private:
  Napi::Value split(const Napi::CallbackInfo& info) {
    const Window window = readWindow(info[0]);
    const Split result = splitter_.split(window.bytes, window.endsFile);
    auto pieces = Napi::Float64Array::New(info.Env(), result.pieces.size() * std::tuple_size_v<Piece>);
    if (!result.pieces.empty()) std::memcpy(pieces.Data(), result.pieces.data(), pieces.ByteLength());
    Napi::Object out = Napi::Object::New(info.Env());
    out["pieces"] = pieces;
    out["next"] = static_cast<double>(result.next);
    out["isDone"] = result.isDone;
    return out;
  }

  Splitter splitter_;
};

}  // namespace

void exportSplitter(Napi::Env env, Napi::Object exports) {
  exports["maxPieceBytes"] = static_cast<double>(kMaxPieceBytes);
  exports["pieceFields"] = static_cast<double>(std::tuple_size_v<Piece>);
  exports["Splitter"] = SplitterObject::define(env);
}

}  // namespace warpline
