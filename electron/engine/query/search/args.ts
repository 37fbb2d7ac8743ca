import type { SliceId } from '../../../protocol/units.ts';
import { scanBlocks } from '../../import/chrome/scan-blocks.ts';
import type { ByteSource } from '../../import/source/byte-source.ts';
import type { LoadedTrace } from '../../load/loaded-trace.ts';
import { itemAt } from '../../model/columns.ts';
import { RecordSet } from '../../model/record-set.ts';
import { type Source, sourceIdOf } from '../../model/source.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../job.ts';
import { visitArgs } from '../slice-args.ts';
import type { Matcher } from './matcher.ts';

const SLICES_AT_A_TIME = 8192;

interface ArgsSearch {
  job: Job;
  matcher: Matcher;
  onMatch(slice: SliceId): void;
  onProgress(fraction?: number): void;
}

/** Tries each arg as the line "key: value". Only a recording grows, so only there can slices be left out. */
export async function searchArgs(loaded: LoadedTrace, search: ArgsSearch, firstSlice: SliceId): Promise<void> {
  const { trace, inputs } = loaded;
  await loaded.assertUnchanged();
  const sources = trace.sourcesInOrder;
  for (const [done, source] of sources.entries()) {
    const onProgress = (fraction?: number) => search.onProgress(fraction && (done + fraction) / sources.length);
    const { text } = itemAt(inputs, source.id);
    const from = Math.max(firstSlice, source.slices.from);
    if (text && !source.hasFailed) await searchText(trace, source, text, { ...search, onProgress });
    else await searchDecoded(loaded, source, from, { ...search, onProgress });
  }
}

async function searchDecoded(loaded: LoadedTrace, source: Source, first: SliceId, search: ArgsSearch): Promise<void> {
  const end = source.slices.to;
  for (let from = first; from < end; from += SLICES_AT_A_TIME) {
    search.onProgress((from - first) / (end - first));
    const slices = Int32Array.from(
      { length: Math.min(SLICES_AT_A_TIME, end - from) },
      (_, index) => from + index,
    ).filter((slice) => loaded.trace.sourceOf(slice) === source);
    const texts: string[] = [];
    await visitArgs(search.job, loaded, slices, (args, index) => {
      texts[index] = Array.from(args, ([key, value]) => `${key}: ${value}`).join('\n');
    });
    for (const index of await search.matcher(texts)) search.onMatch(itemAt(slices, index));
  }
}

async function searchText(
  { slices, ends }: Trace,
  source: Source,
  text: ByteSource,
  search: ArgsSearch,
): Promise<void> {
  const { job, matcher, onMatch } = search;
  const { from: first, to: end } = source.slices;
  const reader = text.readerAt(0);
  const found = new RecordSet();
  let next = first;
  for await (const block of scanBlocks(reader, { argLines: true })) {
    search.onProgress(reader.fraction());
    const { inFileOrder, begin } = block.columns;
    const firstRecord = source.firstRecord + block.position;
    for (const index of await matcher(block.scan.argLines))
      found.add(firstRecord + (begin[itemAt(inFileOrder, index)] ?? 0));
    // Ids follow the file closely but not exactly. A slice that is passed over here has its turn later.
    for (const scannedUntil = firstRecord + block.scan.next; next < end; next++) {
      const record = slices.record.get(next);
      if (record >= scannedUntil && sourceIdOf(record) === source.id) break;
      if (found.has(record)) onMatch(next);
    }
    await job.takeTurns();
  }

  await job.inSlabs(ends.length ? end - first : 0, (from, to) => {
    for (let slice = first + from; slice < first + to; slice++) {
      const row = slices.pairing.get(slice) - 1;
      if (row >= 0 && found.has(ends.record.get(row))) onMatch(slice);
    }
  });
}
