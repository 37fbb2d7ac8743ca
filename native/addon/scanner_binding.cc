#ifdef __linux__
#include <unistd.h>
#endif

#include <cstring>
#include <span>

#include "bindings.h"
#include "scanner/columns.h"
#include "scanner/lexicon.h"
#include "scanner/record.h"
#include "scanner/scanner.h"
#include "window.h"

namespace warpline {
namespace {

class LexiconObject : public Napi::ObjectWrap<LexiconObject> {
 public:
  using ObjectWrap::ObjectWrap;

  Lexicon lexicon;

  static Lexicon& in(Napi::Value options, const char* key) {
    return Unwrap(options.As<Napi::Object>().Get(key).As<Napi::Object>())->lexicon;
  }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Lexicon", {InstanceMethod<&LexiconObject::pairsFrom>("pairsFrom")});
  }

 private:
  Napi::Value pairsFrom(const Napi::CallbackInfo& info) {
    return Napi::String::New(info.Env(), lexicon.pairsFrom(info[0].As<Napi::Number>().Uint32Value()));
  }
};

class ArgSetTableObject : public Napi::ObjectWrap<ArgSetTableObject> {
 public:
  using ObjectWrap::ObjectWrap;

  ArgSetTable table;

  // Null if the options have none.
  static ArgSetTable* in(Napi::Value options) {
    const Napi::Value own = options.As<Napi::Object>().Get("argSets");
    return own.IsObject() ? &Unwrap(own.As<Napi::Object>())->table : nullptr;
  }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "ArgSetTable", {InstanceMethod<&ArgSetTableObject::textOf>("textOf")});
  }

 private:
  Napi::Value textOf(const Napi::CallbackInfo& info) {
    return Napi::String::New(info.Env(), table.textOf(info[0].As<Napi::Number>().Int32Value()));
  }
};

LinkKeys readKeys(Napi::Value value) {
  const auto options = value.As<Napi::Object>();
  LinkKeys keys{readStrings(options.Get("correlation")), readStrings(options.Get("externalId")),
                readStrings(options.Get("collective"))};
  for (uint32_t slot = 0; slot < keys.serials.size(); ++slot)
    keys.serials[slot] = readStrings(options.Get("serials").As<Napi::Array>().Get(slot));
  return keys;
}

class ScanCall {
 public:
  explicit ScanCall(const Napi::CallbackInfo& info)
      : window_(readWindow(info[0])),
        entry_(static_cast<State>(info[1].As<Napi::Number>().Int32Value())),
        keys_(readKeys(info[2])),
        allArgSets_(ArgSetTableObject::in(info[2])),
        allLabels_(LexiconObject::in(info[2], "labels")),
        allThreads_(LexiconObject::in(info[2], "threads")),
        spare_(static_cast<char*>(info[3].As<Napi::ArrayBuffer>().Data()),
               info[3].As<Napi::ArrayBuffer>().ByteLength()) {}

  void run() {
    scan_ = scan(window_.bytes, window_.endsFile, entry_, keys_, allArgSets_ != nullptr);
    if (allArgSets_ && scan_.events.argSets->size()) argSets_ = allArgSets_->add(*scan_.events.argSets);
    labels_ = allLabels_.add(scan_.events.labels);
    threads_ = allThreads_.add(scan_.events.threads);
    if (columnBytes() <= spare_.size())
      groups_ = writeColumns(scan_.events.rows, labels_, threads_, argSets_, spare_.data());
    words_ = scan_.events.words.toJson();
  }

  Napi::Value result(Napi::ArrayBuffer columns) {
    const Napi::Env env = columns.Env();
    // Electron refuses external buffers, so only this thread can make a larger one.
    if (columnBytes() > spare_.size()) {
      columns = Napi::ArrayBuffer::New(env, 2 * columnBytes());
      groups_ = writeColumns(scan_.events.rows, labels_, threads_, argSets_, columns.Data());
    }
    const Rows& events = scan_.events;
    Napi::Object out = Napi::Object::New(env);
    out["columns"] = columns;
    out["completeCount"] = groups_.complete;
    out["flowCount"] = groups_.flows;
    out["commasBefore"] = scan_.commasBefore;
    out["commasAfter"] = scan_.commasAfter;
    out["hasOddGap"] = scan_.hasOddGap;
    out["anyFlags"] = groups_.anyFlags;
    out["rowCount"] = static_cast<double>(events.rows.size());
    auto args = Napi::Int32Array::New(env, events.args.size());
    std::copy(events.args.begin(), events.args.end(), args.Data());
    out["args"] = args;
    out["words"] = words_;
    out["hasWordIds"] = events.hasWordIds;
    out["hasArgSets"] = allArgSets_ != nullptr;
    out["usedSerials"] = groups_.usedSerials;
    out["notes"] = copyNotes(env);
    out["first"] = static_cast<double>(scan_.first);
    out["next"] = static_cast<double>(scan_.next);
    out["state"] = static_cast<int32_t>(scan_.state);
    return out;
  }

 private:
  size_t columnBytes() const { return scan_.events.rows.size() * kColumnBytesPerRow; }

  Napi::Array copyNotes(Napi::Env env) const {
    Napi::Array notes = Napi::Array::New(env);
    for (const Note& note : scan_.notes) {
      Napi::Object out = Napi::Object::New(env);
      out["kind"] = static_cast<int32_t>(note.kind);
      out["begin"] = note.begin;
      out["json"] = note.json;
      out["repairs"] = note.repairs;
      notes[notes.Length()] = out;
    }
    return notes;
  }

  Window window_;
  State entry_;
  LinkKeys keys_;
  ArgSetTable* allArgSets_;
  Lexicon& allLabels_;
  Lexicon& allThreads_;
  std::span<char> spare_;
  Scan scan_;
  Groups groups_;
  std::vector<int32_t> labels_, threads_, argSets_{kArgsInFile, kNoArgs};
  std::string words_;
};

// Every row passes through the one JavaScript thread, so with few cores a load is fastest when that thread
// never waits for a scan's time slice. Linux sets this for the calling thread only.
void yieldToJavaScript() {
#ifdef __linux__
  [[maybe_unused]] static thread_local const int niceness = nice(5);
#endif
}

class ScanWorker : public PromiseWorker {
 public:
  explicit ScanWorker(const Napi::CallbackInfo& info) : PromiseWorker(info), call_(info) {}

 private:
  void Execute() override {
    yieldToJavaScript();
    call_.run();
  }

  Napi::Value result() override { return call_.result(argument(3).As<Napi::ArrayBuffer>()); }

  ScanCall call_;
};

Napi::Value scanNow(const Napi::CallbackInfo& info) {
  ScanCall call(info);
  call.run();
  return call.result(info[3].As<Napi::ArrayBuffer>());
}

Napi::Value startScan(const Napi::CallbackInfo& info) { return (new ScanWorker(info))->start(); }

Napi::Value rewriteEventAt(const Napi::CallbackInfo& info) {
  const Window window = readWindow(info[0]);
  const size_t begin = std::min<size_t>(info[1].As<Napi::Number>().Uint32Value(), window.bytes.size());
  const std::optional<std::string> json = rewriteEvent(window.bytes.substr(begin), window.endsFile);
  return json ? Napi::String::New(info.Env(), *json) : info.Env().Undefined();
}

Napi::Value listArgsAt(const Napi::CallbackInfo& info) {
  const Window window = readWindow(info[0]);
  const auto begins = info[1].As<Napi::Int32Array>();
  std::string json = "[";
  for (size_t at = 0; at < begins.ElementLength(); ++at) {
    const size_t begin = std::min(static_cast<size_t>(begins[at]), window.bytes.size());
    const std::optional<std::string> args = listArgs(window.bytes.substr(begin), window.endsFile);
    if (!args) break;
    (json += at ? "," : "") += *args;
  }
  return Napi::String::New(info.Env(), json += ']');
}

Napi::Value readNumbersAt(const Napi::CallbackInfo& info) {
  const Window window = readWindow(info[0]);
  const auto begins = info[1].As<Napi::Int32Array>();
  const auto names = info[2].As<Napi::Array>();
  auto numbers = info[3].As<Napi::Float64Array>();
  std::vector<std::string> keys;
  for (uint32_t at = 0; at < names.Length(); ++at) keys.push_back(names.Get(at).As<Napi::String>());
  size_t count = 0;
  for (; count < begins.ElementLength() && (count + 1) * keys.size() <= numbers.ElementLength(); ++count) {
    const size_t begin = std::min(static_cast<size_t>(begins[count]), window.bytes.size());
    if (!readNumbers(window.bytes.substr(begin), window.endsFile, keys, numbers.Data() + count * keys.size()))
      break;
  }
  return Napi::Number::New(info.Env(), static_cast<double>(count));
}

}  // namespace

void exportScanner(Napi::Env env, Napi::Object exports) {
  exports["padding"] = static_cast<double>(kPadding);
  exports["maxDepth"] = kMaxDepth;
  exports["maxRecordBytes"] = static_cast<double>(kMaxRecordBytes);
  exports["Lexicon"] = LexiconObject::define(env);
  exports["ArgSetTable"] = ArgSetTableObject::define(env);
  exports["scan"] = Napi::Function::New<startScan>(env);
  exports["scanNow"] = Napi::Function::New<scanNow>(env);
  exports["rewriteEvent"] = Napi::Function::New<rewriteEventAt>(env);
  exports["readNumbers"] = Napi::Function::New<readNumbersAt>(env);
  exports["listArgs"] = Napi::Function::New<listArgsAt>(env);
}

}  // namespace warpline
