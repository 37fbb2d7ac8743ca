import type { Sort, TableRow, TableSpec } from '../../protocol/analysis.ts';
import { ROLE_NAMES } from '../../protocol/roles.ts';
import { itemAt } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import { UNFINISHED } from '../model/tables.ts';
import type { Label, Trace } from '../model/trace.ts';
import { mergeSort } from '../pipeline/sort.ts';
import type { Job } from '../query/job.ts';
import { layOutTracks } from '../query/layout.ts';
import { displayName, groupName, nameIds, sharedName } from '../query/names.ts';
import { visitSelected } from '../query/selected.ts';
import type { SliceSet } from '../query/slice-set.ts';
import { boundsOf } from '../query/summary.ts';
import { statisticsOf } from './statistics.ts';

let lastId = 0;

/** A table that stays in the engine, and is read a page at a time. Its first two columns are a name and a text. */
export class Table {
  /** Changes with each sort. */
  id = 0;
  private order: Int32Array;

  constructor(
    /** Each row's key, in the order that breaks ties. */
    private readonly keys: Int32Array,
    private readonly read: {
      label(key: number): Label;
      name(label: Label, length: 'short' | 'full'): string;
      text(key: number): string;
      figure(key: number, index: number): number;
      figures: number;
    },
  ) {
    this.order = keys;
  }

  get length(): number {
    return this.order.length;
  }

  async arrange(job: Job, { column, descending }: Sort, filter: string): Promise<void> {
    const { read } = this;
    const keys = filter.trim() ? await this.keysWith(job, filter.trim().toLowerCase()) : this.keys;
    const sortValue =
      column > 1
        ? (key: number) => read.figure(key, column - 2)
        : this.ranks(column ? read.text : (key) => read.name(read.label(key), 'short'));
    const values = new Float64Array(keys.length);
    await job.inSlabs(keys.length, (from, to) => {
      for (let row = from; row < to; row++)
        values[row] = Math.min(Number.MAX_VALUE, sortValue(keys[row] ?? 0)) * (descending ? -1 : 1);
    });
    const { rows } = mergeSort({ rows: keys.map((_, row) => row), times: values }, (a, b) => a - b);
    this.order = rows.map((row) => keys[row] ?? 0);
    this.id = ++lastId;
  }

  rows(from: number, to: number, names: 'short' | 'full'): TableRow[] {
    const { read } = this;
    return Array.from(this.order.subarray(from, to), (key) => ({
      key,
      cells: [
        read.name(read.label(key), names),
        read.text(key),
        ...Array.from({ length: read.figures }, (_, index) => read.figure(key, index)),
      ],
    }));
  }

  private async keysWith(job: Job, text: string): Promise<Int32Array> {
    const { keys, read } = this;
    const verdicts = new Map<Label | string, boolean>();
    const holdsText = (cell: Label | string) => {
      if (!verdicts.has(cell)) {
        const shown = typeof cell === 'string' ? cell : `${cell.name}\n${read.name(cell, 'short')}`;
        verdicts.set(cell, shown.toLowerCase().includes(text));
      }
      return verdicts.get(cell);
    };
    const kept = new RowList();
    await job.inSlabs(keys.length, (from, to) => {
      for (const key of keys.subarray(from, to))
        if (holdsText(read.label(key)) || holdsText(read.text(key))) kept.push(key);
    });
    return kept.view();
  }

  private ranks(textOf: (key: number) => string): (key: number) => number {
    const ranks = new Map<string, number>();
    for (const key of this.keys) ranks.set(textOf(key), 0);
    [...ranks.keys()]
      .sort(new Intl.Collator('en', { numeric: true }).compare)
      .forEach((text, rank) => void ranks.set(text, rank));
    return (key) => ranks.get(textOf(key)) ?? 0;
  }
}

export async function buildTable(job: Job, trace: Trace, spec: TableSpec, matches?: SliceSet): Promise<Table> {
  if (spec.kind === 'slices') return sliceTable(trace, await listSlices(job, trace, spec.of, matches));
  const rows = await statisticsOf(job, trace, spec.selection);
  const figures = new Map(rows.map((row) => [row.name, row.figures]));
  return new Table(Int32Array.from(figures.keys()), {
    label: (name) => itemAt(trace.labels, name),
    name: (label, length) => (length === 'full' ? sharedName(label) : groupName(trace, label)),
    text: (name) => ROLE_NAMES[itemAt(trace.labels, name).role],
    figure: (name, index) => figures.get(name)?.[index] ?? 0,
    figures: 7,
  });
}

async function listSlices(
  job: Job,
  trace: Trace,
  of: Extract<TableSpec, { kind: 'slices' }>['of'],
  matches?: SliceSet,
): Promise<Int32Array> {
  const list = new RowList();
  if (of === 'matches') {
    await matches?.inSlabs(job, (members) => list.replace(list.length, list.length, members.slice()));
    return list.view();
  }
  const { label, durNs } = trace.slices;
  const names = nameIds(trace);
  await visitSelected(job, trace, of.selection, (rows) => {
    for (let i = 0; i < rows.length; i++) {
      const slice = rows[i] ?? 0;
      if (names[label.get(slice)] === of.name && durNs.get(slice) !== UNFINISHED) list.push(slice);
    }
  });
  return list.view();
}

function sliceTable(trace: Trace, ids: Int32Array): Table {
  const { slices } = trace;
  const startNs = boundsOf(trace)?.startNs ?? 0;
  const places = new Map(
    layOutTracks(trace).flatMap((group) =>
      group.tracks.map(({ id, name }) => [id, `${group.name} › ${name}`] as const),
    ),
  );
  return new Table(ids, {
    label: (slice) => trace.labelOf(slice),
    name: (label, length) => (length === 'full' ? label.name : displayName(trace, label)),
    text: (slice) => places.get(slices.track.get(slice)) ?? '',
    figure: (slice, index) => (index ? slices.durNs.get(slice) : slices.timeNs.get(slice) - startNs),
    figures: 2,
  });
}
