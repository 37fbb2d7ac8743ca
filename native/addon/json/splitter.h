// Cuts a JSON document of any size into pieces that are small enough to parse one by one. It enters objects,
// and the lists that are their members. Each element of such a list is one piece.
#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "reader.h"

namespace warpline {

constexpr ptrdiff_t kMaxPieceBytes = 64 << 20;
constexpr size_t kPickedNumbers = 3;

enum class PieceKind {
  kObject,  // the splitter has entered it, and only `begin` is set
  kList,    // likewise
  kValue,
  kDamagedValue,
  // Nothing comes after these two.
  kTruncation,
  kDerailment,
};

// JavaScript reads pieces as rows of doubles, in this order.
enum PieceField {
  kKind,
  kBegin,
  kEnd,
  kDepth,     // how many keys lead to it
  kKeyBegin,  // 0 unless it is a member; without the quotes
  kKeyEnd,
  // Equal for the elements of a list that agree in `SplitKeys::shape` and have all the numbers; otherwise -1.
  kShape,
  kFirstNumber,  // each number is its billions and then the rest, since a double would round it
};

using Piece = std::array<double, kFirstNumber + 2 * kPickedNumbers>;

// A path such as "a.b" names a member within an element.
struct SplitKeys {
  // The objects in this top-level list are entered too.
  std::string enteredList;
  std::vector<std::string> shape;
  std::array<std::string, kPickedNumbers> numbers;
  // Sound elements that follow each other in a window become one piece, with the commas between them.
  bool joinsElements = false;
};

struct Split {
  std::vector<Piece> pieces;
  size_t next = 0;  // the first byte that was not consumed
  bool isDone = false;
};

class Splitter {
 public:
  // Without `isOneValue` it skips to the first brace, and reads one document after another.
  Splitter(const SplitKeys& keys, bool isOneValue);

  // `bytes` starts at the last call's `next`, and is followed by kPadding zeros. Where windows end changes
  // no piece, unless elements are joined.
  Split split(std::string_view bytes, bool endsFile);

 private:
  enum class Frame : uint8_t { kObject, kList, kEnteredList };

  struct Pick {
    std::string key;
    std::vector<Pick> inner;
    int number = -1;
  };

  Pick& addPick(std::string_view path);

  // These return where to go on, or null if the piece cannot be read.
  const char* readPiece(Text& text, const char* p, Piece& piece);
  const char* readValue(Text& text, const char* p, Piece& piece);
  bool readPicks(StrictReader& reader, const Pick& picks, Piece& piece);
  int32_t numberShape();

  std::string enteredList_;
  bool joinsElements_;
  bool isOneValue_;
  bool hasBegun_ = false;
  // Whether the last piece was an element of a list that needed no repair.
  bool isSoundElement_ = false;
  std::vector<Frame> open_;
  int openObjects_ = 0;
  Pick picks_;
  std::string shape_;
  unsigned foundNumbers_ = 0;
  std::unordered_map<std::string, int32_t> shapes_;
};

}  // namespace warpline
