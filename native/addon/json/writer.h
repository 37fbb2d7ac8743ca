// Writes what the reader forgave as strict JSON. Bytes that are not UTF-8 pass through, and become U+FFFD
// when the result is decoded.
#pragma once

#include <string>

#include "reader.h"

namespace warpline {

// Appends a token's text, escaped to stand between quotes.
void appendEscaped(std::string& out, const Token& token);

void appendQuoted(std::string& out, const Token& token);

void appendScalar(std::string& out, const Token& token);

// Starts the next member or element of the container that `out` ends in.
inline void appendSeparator(std::string& out) {
  if (out.back() != '{' && out.back() != '[') out += ',';
}

inline void appendKey(std::string& out, const Token& key) {
  appendSeparator(out);
  appendQuoted(out, key);
  out += ':';
}

// Reads one value and appends it. Numbers keep their digits.
template <class R>
bool appendValue(std::string& out, R& reader, Place place = Place::kMember) {
  const char first = *reader.position();
  if (first != '{' && first != '[') {
    Token token;
    if (!reader.value(token, place)) return false;
    appendScalar(out, token);
    return true;
  }
  const auto member = [&](const Token& key) {
    appendKey(out, key);
    return appendValue(out, reader);
  };
  const auto element = [&] {
    appendSeparator(out);
    return appendValue(out, reader, Place::kElement);
  };
  out += first;
  const bool whole = first == '{' ? reader.object(member) : reader.array(element);
  out += first == '{' ? '}' : ']';
  return whole;
}

}  // namespace warpline
