// The sets of args of a source whose importer makes none. They are a supplement, whose pages take the place of some columns.

import type { Int32Column } from '../model/columns.ts';
import type { RowRange, Source } from '../model/source.ts';
import type { LoadedTrace } from './loaded-trace.ts';
import type { Segment } from './manifest.ts';
import { SplicedPages } from './spliced-pages.ts';
import type { PageEntry, PageTable } from './stored-pages.ts';
import { readTexts } from './stored-pages.ts';

/** The columns of the slice table that sets of args fill. */
export const ARG_COLUMNS = ['argSet', 'serial0', 'serial1', 'serial2'] as const;

export const ARGS_SUPPLEMENT = 'args';

export interface StoredArgs {
  columns: Record<(typeof ARG_COLUMNS)[number], PageTable>;
  /** The end events' column `argSet`. Their args are in the sets of the slices that they close. */
  ends: PageTable;
  sets: PageEntry;
}

export function adoptStoredArgs(loaded: LoadedTrace, source: Source): void {
  const stored = source.argSets.areGathered ? undefined : loaded.supplements?.read<StoredArgs>(source, ARGS_SUPPLEMENT);
  if (stored) installArgs(loaded, source, stored);
}

/** It takes no turns, so that no query sees a part of it. */
export function installArgs(loaded: LoadedTrace, source: Source, { manifest, shelf }: Segment<StoredArgs>): void {
  const { trace } = loaded;
  const install = (column: Int32Column, { from, to }: RowRange, pages: PageTable) => {
    if (from === to) return;
    if (column.backing instanceof SplicedPages) column.backing.replace(from, pages, shelf);
    else column.backing = new SplicedPages([{ from, to, pages, shelf }]);
    column.forget(from, to);
  };
  for (const name of ARG_COLUMNS) install(trace.slices[name], trace.rowsOf(source, 'slices'), manifest.columns[name]);
  install(trace.ends.argSet, trace.rowsOf(source, 'ends'), manifest.ends);
  source.argSets.attach(() => (manifest.sets[1] ? readTexts(shelf, manifest.sets) : []));
  source.argSets.areGathered = true;
  loaded.resources.push(shelf);
}
