// A zlib inflate stream that can be copied. Node's own cannot, and a copy is a checkpoint from which the
// middle of a gzip file can be read again.
#include <zlib.h>

#include "bindings.h"

namespace warpline {
namespace {

constexpr int kGzipWindowBits = 16 + MAX_WBITS;

class InflateWorker : public PromiseWorker {
 public:
  InflateWorker(const Napi::CallbackInfo& info, z_stream& stream) : PromiseWorker(info), stream_(stream) {
    auto input = info[0].As<Napi::Uint8Array>();
    auto output = info[1].As<Napi::Uint8Array>();
    stream.next_in = input.Data();
    stream.avail_in = inputSize_ = static_cast<uInt>(input.ByteLength());
    stream.next_out = output.Data();
    stream.avail_out = outputSize_ = static_cast<uInt>(output.ByteLength());
  }

 private:
  void Execute() override {
    status_ = inflate(&stream_, Z_NO_FLUSH);
    if (status_ == Z_STREAM_END) inflateReset(&stream_);
  }

  Napi::Value result() override {
    Napi::Object out = Napi::Object::New(Env());
    out["consumed"] = inputSize_ - stream_.avail_in;
    out["produced"] = outputSize_ - stream_.avail_out;
    const bool fine = status_ == Z_OK || status_ == Z_BUF_ERROR;
    out["status"] = status_ == Z_STREAM_END ? "member-ended" : fine ? "more" : "damaged";
    return out;
  }

  z_stream& stream_;
  uInt inputSize_;
  uInt outputSize_;
  int status_ = Z_OK;
};

class Inflater : public Napi::ObjectWrap<Inflater> {
 public:
  explicit Inflater(const Napi::CallbackInfo& info) : ObjectWrap(info) {
    const int status = info[0].IsObject()
                           ? inflateCopy(&stream_, &Unwrap(info[0].As<Napi::Object>())->stream_)
                           : inflateInit2(&stream_, kGzipWindowBits);
    if (status != Z_OK) throw Napi::Error::New(info.Env(), zError(status));
  }

  ~Inflater() override { inflateEnd(&stream_); }

  Napi::Value run(const Napi::CallbackInfo& info) { return (new InflateWorker(info, stream_))->start(); }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Inflater", {InstanceMethod<&Inflater::run>("inflate")});
  }

 private:
  z_stream stream_{};
};

}  // namespace

void exportInflater(Napi::Env env, Napi::Object exports) { exports["Inflater"] = Inflater::define(env); }

}  // namespace warpline
