import { addon } from '../import/addon.ts';
import { Flag, NoteKind, REPAIRED, splitMember } from '../import/chrome/rows.ts';
import { scanBlocks } from '../import/chrome/scan-blocks.ts';
import type { ByteSource } from '../import/source/byte-source.ts';
import type { Source } from '../model/source.ts';
import { TraceError } from '../model/trace-error.ts';
import type { RowFilter } from './subset.ts';

/**
 * The events of a Chrome JSON source as strict JSON, in parts. Each comes with its time on the trace's clock, which is
 * NaN if it has none. `members` gets the top-level values.
 */
export async function* textEvents(
  source: Source,
  bytes: ByteSource,
  members: Map<string, string>,
  filter?: RowFilter,
): AsyncGenerator<{ events: string[]; times: number[]; fraction: number }> {
  const reader = bytes.readerAt(0);
  try {
    for await (const block of scanBlocks(reader)) {
      for (const note of block.notes) {
        const member = note.kind === NoteKind.Member && splitMember(note);
        if (member && !members.has(member.key)) members.set(member.key, member.json);
      }
      const { seconds, nanoseconds, inFileOrder } = block.columns;
      const rows = [...(filter?.(block) ?? inFileOrder)];
      const events = rows.map((row) =>
        block.flags(row) & (REPAIRED | Flag.QuotedTime)
          ? (addon.rewriteEvent(block.window, block.begin(row)) ?? '{}')
          : block.window.bytes.toString('utf8', block.begin(row), block.end(row)),
      );
      const times = rows.map((row) => {
        const [second = 0, nanosecond = 0] = [seconds[row], nanoseconds[row]];
        const isUntimed = !second && !nanosecond && source.isZeroUntimed;
        return isUntimed ? Number.NaN : (second - source.originSeconds) * 1e9 + nanosecond + source.shiftNs;
      });
      yield { events, times, fraction: reader.fraction() ?? 0 };
    }
  } catch (error) {
    // It failed at this place when it was loaded, too.
    if (!(source.hasFailed && error instanceof TraceError)) throw error;
  }
}
