#include "events.h"

namespace warpline {

ThreadWriter& makeWriter() {
  Thread& thread = currentThread();
  if (!thread.writer) thread.writer = std::make_unique<ThreadWriter>();
  return *thread.writer;
}

bool makeRoom(ThreadWriter& writer, NameId name, std::span<const Arg> args) {
  Thread& thread = *tThread;
  Spool& spool = gProcess->spool;
  const bool hasRoom = name && areNamed(args) && gProcess->record &&
                       (thread.key || gProcess->threads->define(thread)) &&
                       writer.blocks.grow(spool, BlockKind::Events, thread.key, args.size());
  if (!hasRoom) spool.header().dropped.fetch_add(1, std::memory_order_relaxed);
  return hasRoom;
}

}  // namespace warpline
