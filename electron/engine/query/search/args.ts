import type { SliceId } from '../../../protocol/units.ts';
import { type ArgsReader, argText } from '../../import/args-reader.ts';
import { scanBlocks } from '../../import/chrome/scan-blocks.ts';
import type { LoadedTrace } from '../../load-trace.ts';
import { itemAt } from '../../model/columns.ts';
import { RecordSet } from '../../model/record-set.ts';
import type { Job } from '../job.ts';
import type { Matcher } from './matcher.ts';

const SLICES_AT_A_TIME = 2048;

interface ArgsSearch {
  job: Job;
  matcher: Matcher;
  onMatch(slice: SliceId): void;
  onProgress(fraction?: number): void;
}

/** Tries each arg as the line "key: value". Only a recording grows, so only there can slices be left out. */
export async function searchArgs(loaded: LoadedTrace, search: ArgsSearch, firstSlice: SliceId): Promise<void> {
  await loaded.source.assertUnchanged();
  if (loaded.argsReader) await searchDecoded(loaded.argsReader(), search, firstSlice, loaded.trace.slices.length);
  else await searchText(loaded, search);
}

async function searchDecoded(read: ArgsReader, search: ArgsSearch, first: SliceId, end: SliceId): Promise<void> {
  for (let from = first; from < end; from += SLICES_AT_A_TIME) {
    search.onProgress(from / end);
    const texts = [];
    for (let slice = from; slice < Math.min(end, from + SLICES_AT_A_TIME); slice++) {
      texts.push(Array.from(await read(slice), ([key, value]) => `${key}: ${argText(value)}`).join('\n'));
    }
    for (const index of await search.matcher(texts)) search.onMatch(from + index);
    await search.job.takeTurns();
  }
}

async function searchText({ trace, source }: LoadedTrace, search: ArgsSearch): Promise<void> {
  const { slices, ends } = trace;
  const { job, matcher, onMatch } = search;
  const reader = source.readerAt(0);
  const found = new RecordSet();
  let next = 0;
  for await (const block of scanBlocks(reader, { argLines: true })) {
    search.onProgress(reader.fraction());
    const { inFileOrder, begin } = block.columns;
    for (const index of await matcher(block.scan.argLines))
      found.add(block.position + (begin[itemAt(inFileOrder, index)] ?? 0));
    // Ids follow the file closely but not exactly. A slice that is passed over here has its turn later.
    const scannedUntil = block.position + block.scan.next;
    for (; next < slices.length && slices.record.get(next) < scannedUntil; next++) {
      if (found.has(slices.record.get(next))) onMatch(next);
    }
    await job.takeTurns();
  }

  await job.inSlabs(ends.length ? slices.length : 0, (from, to) => {
    for (let slice = from; slice < to; slice++) {
      const end = slices.pairing.get(slice) - 1;
      if (end >= 0 && found.has(ends.record.get(end))) onMatch(slice);
    }
  });
}
