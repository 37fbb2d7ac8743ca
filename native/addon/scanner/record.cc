#include "record.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "args.h"

namespace warpline {
namespace {

template <class R>
bool appendTime(std::string& out, R& reader) {
  if (*reader.position() != '"') return appendValue(out, reader);
  Token time;
  if (!reader.value(time)) return false;
  uint32_t repairs = reader.repairs();
  appendScalar(out, unquoteNumber(time, repairs));
  return true;
}

template <class R>
bool appendArg(std::string& out, R& reader, const std::string& path) {
  std::string json;
  if (!appendValue(json, reader)) return false;
  if (path.empty() && (json == "{}" || json == "null")) return true;
  appendSeparator(out);
  appendQuoted(out, {Token::Kind::kString, path});
  out += ',';
  if (json.front() == '"') {
    out += json;
  } else {
    appendQuoted(out, {Token::Kind::kRawString, json});
  }
  return true;
}

// Writes `brackets` around what `onMember(out, reader, key)` appends for each member of the event.
template <class OnMember>
std::optional<std::string> decode(std::string_view bytes, bool endsFile, const char* brackets,
                                  OnMember onMember) {
  if (!bytes.starts_with('{')) return {};
  Text text(bytes, endsFile);
  std::string out;
  const Reading reading = readEitherWay(text, text.begin(), [&](auto& reader) {
    out.assign(1, brackets[0]);
    return reader.object([&](const Token& key) { return onMember(out, reader, key); });
  });
  if (!reading.end || text.needsMore()) return {};
  return out += brackets[1];
}

}  // namespace

std::optional<std::string> rewriteEvent(std::string_view bytes, bool endsFile) {
  return decode(bytes, endsFile, "{}", [](std::string& out, auto& reader, const Token& key) {
    appendKey(out, key);
    return key.text == "ts" || key.text == "dur" ? appendTime(out, reader) : appendValue(out, reader);
  });
}

std::optional<std::string> listArgs(std::string_view bytes, bool endsFile) {
  return decode(bytes, endsFile, "[]", [](std::string& out, auto& reader, const Token& key) {
    if (key.text != "args") return reader.skip();
    std::string keys;
    return forEachArg(reader, keys, [&](const std::string& path) { return appendArg(out, reader, path); });
  });
}

bool readNumbers(std::string_view bytes, bool endsFile, std::span<const std::string> keys, double* numbers) {
  std::fill_n(numbers, keys.size(), std::numeric_limits<double>::quiet_NaN());
  const auto onMember = [&](std::string&, auto& reader, const Token& member) {
    if (member.text != "args" || *reader.position() != '{') return reader.skip();
    return reader.object([&](const Token& key) {
      const auto found = std::find(keys.begin(), keys.end(), key.text);
      const char first = *reader.position();
      if (found == keys.end() || first == '{' || first == '[') return reader.skip();
      Token value;
      if (!reader.value(value)) return false;
      int64_t number = 0;
      const char* end = value.text.data() + value.text.size();
      const auto [stop, error] = std::from_chars(value.text.data(), end, number);
      if (error == std::errc() && stop == end) numbers[found - keys.begin()] = static_cast<double>(number);
      return true;
    });
  };
  return decode(bytes, endsFile, "[]", onMember).has_value();
}

}  // namespace warpline
