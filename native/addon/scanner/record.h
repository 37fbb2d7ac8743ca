// Decodes one event on demand. `bytes` starts at its opening brace and is followed by kPadding zeros.
// Each function gives nothing if the window is too short to be sure, or holds no event.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpline {

// The event as strict JSON, with times as numbers.
std::optional<std::string> rewriteEvent(std::string_view bytes, bool endsFile);

// Its args as a JSON array of strings: a key, its value as text, the next key, and so on. Nested objects
// give dotted keys. Numbers never pass through a double.
std::optional<std::string> listArgs(std::string_view bytes, bool endsFile);

// For each of `keys`, the whole number that its arg holds, or NaN. False in place of nothing.
bool readNumbers(std::string_view bytes, bool endsFile, std::span<const std::string> keys, double* numbers);

}  // namespace warpline
