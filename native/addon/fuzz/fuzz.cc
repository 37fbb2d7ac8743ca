// Feeds the scanner mutated traces from a fixed seed, and prints a digest of all that it read. It is built
// with sanitizers, once vectorised and once portable; the two digests must agree.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>

#include "../json/splitter.h"
#include "../scanner/columns.h"
#include "../scanner/lexicon.h"
#include "../scanner/record.h"
#include "../scanner/scanner.h"

namespace warpline {
namespace {

const std::string kEvents[] = {
    R"({"ph": "X", "cat": "kernel", "name": "gemm<float, 128>", "pid": 0, "tid": 7,
        "ts": 1712195495505582.988, "dur": 4.928, "args": {"External id": 112, "correlation": 135071, "grid": [1, 2]}})",
    R"({"ph":"f","id":"0xff","pid":"a","tid":-1,"ts":"1.5e3","bp":"e","id2":{"local":18446744073709551616}})",
    R"({"ph":"C","name":"größe \u00e9\n","ts":-0.0005,"args":{"a":1,"b":"2.5\ud83d\ude00\u0000","c":{"d":null},"e":true}})",
    R"json({"ph":"X","name":"C:\Users\x\","ts":1,"dur":1,"args":{"a": inf, "b": , "c": "f("x", "y")",}})json",
    R"({"name":"thread_name","ph":"M","pid":1,"tid":1,"args":{"name":"main"},"bind_id":3,"flow_in":true})",
    R"({"ts":45,8059,"dur":"3,25","ph":"C","args":{"a":-1,5e-05,"b":[1,2],"c":{"d":0,015152}}})",
    R"({"ph":"X","dur":1,500,"ts":1,234,567.5,"id":1.234.567,"args":{"correlation":12,345,"a":1.234,5}})",
};

const std::string kJunk[] = {"\"",
                             "\\",
                             "{",
                             "}",
                             "[",
                             "]",
                             ",",
                             ":",
                             "\n",
                             "\xff",
                             "\\u",
                             "-",
                             "1e99999",
                             ".",
                             "tru",
                             " ",
                             "{\"ph\":",
                             "\"traceEvents\":[",
                             std::string(1, '\0'),
                             std::string(40, '9'),
                             std::string(300, '[')};

const LinkKeys kKeys = {{"correlation"}, {"External id"}, {"Collective name"}, {{{"a"}, {"b"}, {}}}};

// Exactly as large as the scanner may assume, so that the sanitizer sees any read beyond.
class Padded {
 public:
  explicit Padded(std::string_view text) : bytes_(new char[text.size() + kPadding]()), size_(text.size()) {
    text.copy(bytes_.get(), size_);
  }
  std::string_view view() const { return {bytes_.get(), size_}; }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t size_;
};

void require(bool condition, const char* what, const std::string& input) {
  if (condition) return;
  std::fprintf(stderr, "%s, in this input:\n", what);
  std::fwrite(input.data(), 1, input.size(), stderr);
  std::abort();
}

std::string mutate(std::mt19937& random) {
  const auto pick = [&](const auto& items) { return items[random() % std::size(items)]; };
  std::string text = random() % 2 ? "[" : R"({"a":[1,{"b":"c"}],"b":2,5,"traceEvents":[)";
  for (unsigned count = random() % 8; count; --count) text += pick(kEvents) + ",\n";
  text += R"(],"baseTimeNanoseconds":1700000000000000001})";
  for (unsigned edits = random() % 6; edits; --edits) {
    const size_t at = random() % (text.size() + 1);
    const size_t removed = random() % 3 ? random() % 3 : random() % 60;
    text.replace(at, removed, random() % 4 ? pick(kJunk) : std::string(1, static_cast<char>(random())));
  }
  return random() % 4 ? text : text.substr(0, random() % (text.size() + 1));
}

// What the scanner makes of `input` when it comes `step` bytes at a time.
std::string describe(const std::string& input, size_t step) {
  std::string rows, notes;
  Lexicon labels, threads;
  ArgSetTable sets;
  State state = State::kStart;
  size_t position = 0;
  for (size_t end = step; state < State::kNotJson; end += step) {
    const bool endsFile = end >= input.size();
    const Padded window(std::string_view(input).substr(position, end - position));
    const Scan result = scan(window.view(), endsFile, state, kKeys, /*wantsArgSets=*/true);
    const std::vector<int32_t> setNumbers = sets.add(*result.events.argSets);
    std::vector<char> columns(result.events.rows.size() * kColumnBytesPerRow);
    writeColumns(result.events.rows, labels.add(result.events.labels), threads.add(result.events.threads),
                 setNumbers, columns.data());
    for (const Row& row : result.events.rows) {
      const std::string_view record = window.view().substr(row.begin);
      const auto json = rewriteEvent(record, endsFile);
      const auto args = listArgs(record, endsFile);
      static const std::string keys[] = {"correlation"};
      double number = 0;
      require(json && args && readNumbers(record, endsFile, keys, &number),
              "A scanned event cannot be decoded", input);
      const Padded rewritten(*json);
      Text text(rewritten.view(), true);
      require(StrictReader(text, text.begin()).skip(), "A rewritten event is not JSON", input);
      for (double number :
           {row.seconds, row.durNs, 1. * row.nanoseconds, 1. * row.flags, 1. * row.argCount,
            1. * std::max(-2, row.correlation), 1. * static_cast<double>(position + row.end)}) {
        rows += std::to_string(number) + ' ';
      }
      const int32_t set = setNumbers[static_cast<size_t>(row.argSet)];
      rows += *json + *args + (set < kFirstArgSet ? std::to_string(set) : sets.textOf(set));
    }
    for (const Note& note : result.notes) {
      notes += std::to_string(static_cast<int>(note.kind)) + ' ' + std::to_string(position + note.begin) +
               note.json;
    }
    for (const Dictionary* pairs : {&result.events.labels, &result.events.threads, &result.events.words}) {
      const Padded json(pairs->toJson());
      Text text(json.view(), true);
      require(StrictReader(text, text.begin()).skip(), "A dictionary is not JSON", input);
    }
    state = result.state;
    position += static_cast<size_t>(result.next);
    if (endsFile) break;
  }
  return rows + notes + std::to_string(static_cast<int>(state));
}

// The same for the splitter.
std::string describePieces(const std::string& input, size_t step) {
  Splitter splitter({"a", {"ph", "args.c"}, {"pid", "tid", "args.correlation"}}, /*isOneValue=*/false);
  std::string pieces;
  for (size_t position = 0, end = step;; end += step) {
    const Padded window(std::string_view(input).substr(position, end - position));
    const Split result = splitter.split(window.view(), end >= input.size());
    for (const Piece& piece : result.pieces) {
      const double length = piece[kEnd] ? piece[kEnd] - piece[kBegin] : 0;
      for (double number :
           {piece[kKind], piece[kBegin] + static_cast<double>(position), length, piece[kShape]})
        pieces += std::to_string(number) + ' ';
    }
    if (result.isDone) return pieces;
    require(end < input.size(), "The splitter waits for more than the file has", input);
    position += result.next;
  }
}

}  // namespace
}  // namespace warpline

int main(int argc, char** argv) {
  using namespace warpline;
  std::mt19937 random(1);
  size_t digest = 0;
  for (int runs = argc > 1 ? std::atoi(argv[1]) : 1000; runs > 0; --runs) {
    const std::string input = mutate(random);
    const std::string whole = describe(input, input.size() + 1);
    require(describe(input, 1 + random() % 200) == whole, "The result depends on where windows end", input);
    const std::string pieces = describePieces(input, input.size() + 1);
    require(describePieces(input, 1 + random() % 200) == pieces, "Pieces depend on where windows end", input);
    const Padded tail(std::string_view(input).substr(random() % (input.size() + 1)));
    const auto first = static_cast<size_t>(scan(tail.view(), false, State::kUnknown, kKeys).first);
    digest = digest * 31 + std::hash<std::string>()(whole + pieces) + first;
  }
  std::printf("%zx\n", digest);
}
