#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "spool.h"

namespace warpline {

// Appends records to blocks that nobody else writes. They start small, since most threads write little.
class BlockWriter {
 public:
  bool fits(size_t cells) const { return bytesOf(cells) <= static_cast<size_t>(end_ - next_); }

  // Moves on to a block that fits such a record, if there is room for one.
  bool grow(Spool& spool, BlockKind kind, uint32_t thread, size_t cells) {
    if (cells > kMaxBlockBytes / sizeof(Arg)) return false;
    Block* block = spool.allocate(kind, thread, sizeof(Block) + bytesOf(cells), wantedBytes_);
    if (!block) return false;
    finish();
    block_ = block;
    next_ = reinterpret_cast<std::byte*>(block + 1);
    end_ = reinterpret_cast<std::byte*>(block) + block->sizeBytes;
    wantedBytes_ = std::min(2 * wantedBytes_, kMaxBlockBytes);
    return true;
  }

  // The record must fit. Readers see it whole or not at all.
  Record* append(const Record& head, std::span<const std::byte> cells) {
    Record* record = reinterpret_cast<Record*>(next_);
    *record = head;
    if (!cells.empty()) memcpy(record + 1, cells.data(), cells.size());
    commit(bytesOf(head.cells));
    return record;
  }

  // A definition whose cells are bytes.
  bool define(Spool& spool, Record head, std::string_view bytes, BlockKind kind = BlockKind::Definitions) {
    head.cells = (bytes.size() + sizeof(Arg) - 1) / sizeof(Arg);
    head.detail = bytes.size();
    return (fits(head.cells) || grow(spool, kind, 0, head.cells)) &&
           append(head, std::as_bytes(std::span(bytes)));
  }

  ShortRange* appendRange(NameId name, int64_t startNs) {
    ShortRange* range = reinterpret_cast<ShortRange*>(next_);
    range->open(name, startNs);
    commit(sizeof(ShortRange));
    return range;
  }

  void finish() {
    if (block_) Spool::seal(*block_);
    block_ = nullptr;
    next_ = end_ = nullptr;
  }

 private:
  static size_t bytesOf(size_t cells) { return sizeof(Record) + cells * sizeof(Arg); }

  void commit(size_t bytes) {
    next_ += bytes;
    block_->usedBytes.store(next_ - reinterpret_cast<std::byte*>(block_ + 1), std::memory_order_release);
  }

  Block* block_ = nullptr;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  uint32_t wantedBytes_ = 512;
};

}  // namespace warpline
