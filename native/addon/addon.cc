#include "bindings.h"

static Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  warpline::exportScanner(env, exports);
  warpline::exportInflater(env, exports);
  return exports;
}

NODE_API_MODULE(warpline, initialize)
