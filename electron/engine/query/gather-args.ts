// Chrome JSON gets its sets of args as it is scanned. Other formats get theirs when all their args are first needed.

import { FIRST_SERIAL_SLOT, ID_SLOTS, setTextOf } from '../import/arg-set.ts';
import { itemAt, NONE, PAGE_ROWS } from '../model/columns.ts';
import type { Source } from '../model/source.ts';
import { ArgSetId } from '../model/tables.ts';
import type { DraftShelf } from '../store/draft-shelf.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import type { StoredArgs } from '../store/stored-args.ts';
import { ARG_COLUMNS, ARGS_SUPPLEMENT, installArgs } from '../store/stored-args.ts';
import { bytesOf, joinTexts, putPage } from '../store/stored-pages.ts';
import type { Job } from './job.ts';
import { visitArgs } from './slice-args.ts';

/** A label whose slices have had this many more new sets than known ones gets no more. Its args do not repeat. */
const MAX_NOVELTY = 1000;

const MAX_SET_LENGTH = 16 << 10;
const MAX_LENGTH_OF_ALL = 24 << 20;

/** Puts each source's args into sets, unless that has been done. What does not repeat stays in the source. */
export async function gatherArgs(
  job: Job,
  loaded: LoadedTrace,
  onProgress?: (fraction: number) => void,
): Promise<void> {
  const { trace, supplements } = loaded;
  for (const source of trace.sources) {
    const { argSets } = source;
    if (!supplements || argSets.areGathered || argSets.all.length) continue;
    const made = await supplements.make(source, ARGS_SUPPLEMENT, (shelf) =>
      gather(job, loaded, source, shelf, onProgress),
    );
    // Another job may have been quicker.
    if (argSets.areGathered) made.shelf.close();
    else installArgs(loaded, source, made);
  }
}

class SetNumbers {
  readonly ids = new Map<string, number>();
  private readonly novelty: Int32Array;
  private length = 0;

  constructor(labelCount: number) {
    this.novelty = new Int32Array(labelCount);
  }

  takes(label: number): boolean {
    return (this.novelty[label] ?? 0) <= MAX_NOVELTY;
  }

  idOf(text: string, label: number): number {
    if (text === '{}') return ArgSetId.Empty;
    const known = this.ids.get(text);
    this.novelty[label] = (this.novelty[label] ?? 0) + (known ? -1 : 1);
    if (known) return known;
    if (text.length > MAX_SET_LENGTH || this.length > MAX_LENGTH_OF_ALL) return ArgSetId.InSource;
    this.length += text.length;
    this.ids.set(text, ArgSetId.First + this.ids.size);
    return ArgSetId.First + this.ids.size - 1;
  }
}

async function gather(
  job: Job,
  loaded: LoadedTrace,
  source: Source,
  shelf: DraftShelf,
  onProgress?: (fraction: number) => void,
): Promise<StoredArgs> {
  const { trace } = loaded;
  const { slices } = trace;
  const { from, to } = trace.rowsOf(source, 'slices');
  const staysInMemory = !source.sealed;
  const put = (page: Int32Array) => putPage(shelf, bytesOf(page), staysInMemory);
  const numbers = new SetNumbers(trace.labels.length);
  const columns: StoredArgs['columns'] = { argSet: [], serial0: [], serial1: [], serial2: [] };
  const ids = new Int32Array(ID_SLOTS.length);
  for (let first = from; first < to; first += PAGE_ROWS) {
    onProgress?.(first / slices.length);
    const rows = Int32Array.from({ length: Math.min(PAGE_ROWS, to - first) }, (_, at) => first + at);
    const pages = ARG_COLUMNS.map(() => new Int32Array(rows.length));
    const wanted = rows.filter((slice) => numbers.takes(slices.label.get(slice)));
    await visitArgs(job, loaded, wanted, (args, index) => {
      const slice = wanted[index] ?? 0;
      ids.fill(NONE).set([slices.correlation.get(slice), slices.externalId.get(slice)]);
      itemAt(pages, 0)[slice - first] = numbers.idOf(setTextOf(args, ids), slices.label.get(slice));
      for (let column = 1; column < pages.length; column++)
        itemAt(pages, column)[slice - first] = Math.max(0, ids[FIRST_SERIAL_SLOT + column - 1] ?? 0);
    });
    for (const [at, name] of ARG_COLUMNS.entries())
      columns[name].push(itemAt(pages, at).some(Boolean) ? put(itemAt(pages, at)) : undefined);
  }
  const endRows = trace.rowsOf(source, 'ends');
  const endPages = Math.ceil((endRows.to - endRows.from) / PAGE_ROWS);
  return {
    columns,
    ends: new Array(endPages).fill(endPages && put(new Int32Array(PAGE_ROWS).fill(ArgSetId.Empty))),
    sets: putPage(shelf, joinTexts([...numbers.ids.keys()]), staysInMemory),
  };
}
