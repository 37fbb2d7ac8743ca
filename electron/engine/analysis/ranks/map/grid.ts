import { PART_KEYS } from '../../../../protocol/insights.ts';
import { MAP_KEYS, type MapFigure, type MapRank } from '../../../../protocol/rank-map.ts';
import type { Nanoseconds, TimeRange } from '../../../../protocol/units.ts';
import { groupBy } from '../../../import/remember.ts';
import { countWhere } from '../../../model/bisect.ts';
import { itemAt } from '../../../model/columns.ts';
import type { Process } from '../../../model/tracks.ts';
import type { Job } from '../../../query/job.ts';
import { moved, spanning } from '../../../query/outline.ts';
import { inRank, rankOf } from '../../../query/ranks.ts';
import type { LoadedTrace } from '../../../store/loaded-trace.ts';
import { deviceAt } from '../../devices/devices.ts';
import type { Party } from '../parties.ts';
import { type RankRecord, rankRecordsOf, type StepRecord } from './rank-records.ts';

export interface GridRow extends Omit<MapRank, 'typical'> {
  place: number;
  record: RankRecord;
  /** The process of its steps, and that of its device. */
  processes: Process[];
  /** Its steps in the window, in time order and on the trace's clock. */
  spans: (TimeRange & { step: number })[];
}

/** Beside the figures that the map shows, those that tell one cause from another. */
export type GridFigure = MapFigure | 'otherHostNs' | 'operations';

/** Figures by rank and step. A cell is NaN where the rank lacks the step. */
export class Grid {
  readonly steps: ({ number: number } & TimeRange)[];
  readonly cells: Record<GridFigure, Float64Array>;
  private readonly byProcess = new Map<Process, GridRow>();

  constructor(
    readonly rows: GridRow[],
    window: TimeRange,
  ) {
    const spanOf = ({ processes }: GridRow, { startNs, endNs }: TimeRange) =>
      moved({ startNs, endNs }, itemAt(processes, 0).source.shiftNs);
    const byNumber = groupBy(
      rows.flatMap((row) => row.record.steps.map((step) => ({ number: step.number, ...spanOf(row, step) }))),
      ({ number }) => number,
    );
    this.steps = Array.from(byNumber, ([number, spans]) => ({ number, ...(spanning(spans) as TimeRange) }))
      .filter(({ startNs, endNs }) => startNs < window.endNs && endNs > window.startNs)
      .sort((a, b) => a.number - b.number);
    const places = new Map(this.steps.map(({ number }, place) => [number, place]));
    const blank = () => new Float64Array(rows.length * this.steps.length).fill(Number.NaN);
    this.cells = Object.fromEntries([...MAP_KEYS, 'otherHostNs', 'operations'].map((key) => [key, blank()])) as never;
    for (const row of rows) {
      for (const process of row.processes) if (!this.byProcess.has(process)) this.byProcess.set(process, row);
      for (const record of row.record.steps) {
        const step = places.get(record.number);
        if (step === undefined) continue;
        row.spans.push({ step, ...spanOf(row, record) });
        this.fill(this.cellOf(row, step), record, row.record.device !== undefined);
      }
    }
  }

  cellOf({ place }: GridRow, step: number): number {
    return place * this.steps.length + step;
  }

  get(figure: GridFigure, row: GridRow, step: number): number {
    return this.cells[figure][this.cellOf(row, step)] ?? Number.NaN;
  }

  add(figure: GridFigure, row: GridRow, step: number, ns: Nanoseconds): void {
    this.cells[figure][this.cellOf(row, step)] = this.get(figure, row, step) + ns;
  }

  /** Over the steps that the rank has. */
  mean(figure: GridFigure, row: GridRow): number {
    return row.spans.reduce((sum, { step }) => sum + this.get(figure, row, step), 0) / (row.spans.length || 1);
  }

  rowOf({ process }: Party): GridRow | undefined {
    return this.byProcess.get(process);
  }

  /** Where a rank's part of a collective belongs. Nothing outside its steps. */
  locate(party: Party, timeNs: Nanoseconds): { row: GridRow; step: number } | undefined {
    const row = this.rowOf(party);
    if (!row) return undefined;
    const span = row.spans[countWhere(row.spans, ({ endNs }) => endNs <= timeNs)];
    return span && span.startNs <= timeNs ? { row, step: span.step } : undefined;
  }

  private fill(cell: number, record: StepRecord, hasDevice: boolean): void {
    const { cells } = this;
    const { spanNs, exposedCommunicationNs, hostCollectiveNs, loaderNs, waitingForHostNs } = record;
    for (const key of PART_KEYS) cells[key][cell] = record[key];
    const workNs = spanNs - exposedCommunicationNs - hostCollectiveNs;
    cells.stepNs[cell] = spanNs;
    cells.workNs[cell] = workNs;
    cells.loaderNs[cell] = loaderNs;
    cells.operations[cell] = record.operations;
    cells.otherHostNs[cell] = hasDevice ? waitingForHostNs - loaderNs - hostCollectiveNs : 0;
    if (!hasDevice) cells.computeNs[cell] = workNs - loaderNs;
    for (const key of ['waitNs', 'bubbleNs', 'transferNs'] as const) cells[key][cell] = 0;
  }
}

export async function gridOf(job: Job, loaded: LoadedTrace, window: TimeRange): Promise<Grid> {
  const { trace } = loaded;
  const rows: GridRow[] = [];
  for (const source of trace.sourcesInOrder) {
    const records = await rankRecordsOf(job, loaded, source);
    const runs = records.map(({ track }) => itemAt(source.tracks, track).process.run);
    for (const record of records) {
      const { process } = itemAt(source.tracks, record.track);
      const device = record.device === undefined ? undefined : deviceAt(trace, source, record.device);
      const { title = '', rank, index = 0 } = rankOf(trace, process) ?? {};
      const isAlone = title && runs.indexOf(process.run) === runs.lastIndexOf(process.run);
      const name = isAlone ? title : (device?.name ?? inRank(trace, process, `pid ${process.ownPid}`));
      const processes = device ? [process, device.process] : [process];
      rows.push({ name, title, rank, place: index, record, processes, spans: [] });
    }
    await job.takeTurns();
  }
  rows.sort((a, b) => a.place - b.place);
  return new Grid(
    rows.map((row, place) => ({ ...row, place })),
    window,
  );
}
