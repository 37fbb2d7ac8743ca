import type { Progress } from '../../protocol/engine.ts';
import { NoteKind, splitMember } from '../import/chrome/rows.ts';
import { scanBlocks } from '../import/chrome/scan-blocks.ts';
import type { ByteSource } from '../import/source/byte-source.ts';
import { copyEvents, SEPARATOR } from './copy-events.ts';
import { recycledSpace } from './recycled-space.ts';
import type { RowFilter } from './subset.ts';

/**
 * Streams a Chrome JSON source as strict JSON in object form. Events are scanned again and copied byte for
 * byte, so digits, ids and members that the engine has no use for all survive. Only repaired ones are rewritten.
 */
export async function* chromeJson(
  source: ByteSource,
  filter: RowFilter = (block) => block.columns.inFileOrder,
  onProgress?: (progress: Progress) => void,
): AsyncGenerator<Buffer | string> {
  const reader = source.readerAt(0);
  const allocate = recycledSpace();
  const keys = new Set(['traceEvents']);
  const members: { position: number; json: string }[] = [];
  let events = 0;
  // Members keep their side of the events, since streaming readers want the base time first if they can get it.
  const opening = (before: number) => {
    const leading = members.splice(0, members.findLastIndex(({ position }) => position < before) + 1);
    return `{\n${leading.map(({ json }) => json + SEPARATOR).join('')}"traceEvents":[`;
  };

  for await (const block of scanBlocks(reader)) {
    for (const note of block.notes) {
      if (note.kind !== NoteKind.Member) continue;
      const { key } = splitMember(note);
      if (!keys.has(key)) members.push({ position: block.position + note.begin, json: note.json });
      keys.add(key);
    }
    const rows = filter(block);
    if (rows.length && !events) yield opening(block.position + block.begin(rows[0] ?? 0));
    yield copyEvents(block, rows, allocate).subarray(events ? 0 : ','.length);
    events += rows.length;
    onProgress?.({ stage: 'exporting', fraction: reader.fraction(), events });
  }
  if (!events) yield opening(Number.POSITIVE_INFINITY);
  yield `\n]${members.map(({ json }) => SEPARATOR + json).join('')}\n}\n`;
}
