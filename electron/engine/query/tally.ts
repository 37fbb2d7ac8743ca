// The totals of one source, and the problems that show only once its slices are in order.
import type { Totals } from '../../protocol/engine.ts';
import { Role } from '../../protocol/roles.ts';
import type { SliceId, TimeRange } from '../../protocol/units.ts';
import { isLaunch } from '../dialects/registry.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { type ProblemKind, ProblemLog, type Tallies } from '../model/problems.ts';
import { positionOf, type Source } from '../model/source.ts';
import { type TableName, UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import { holdsMemory, holdsSamples, type Lane, type SliceTrack } from '../model/tracks.ts';
import { launchesById } from '../pipeline/correlate.ts';
import { earlierCallWithId, workWithIdOf } from '../pipeline/launches.ts';
import { launchOf } from './links.ts';
import { sourceFact } from './source-fact.ts';
import { isInView, pointsInView, rowsInView } from './time-view.ts';

export type Counts = Omit<Totals, 'events' | 'otherPhases'>;

export interface Tally {
  counts: Counts;
  /** Their slices count from the source's first. */
  problems: Tallies;
}

export const noCounts = (): Counts => ({
  slices: 0,
  instants: 0,
  counterSamples: 0,
  flowEvents: 0,
  duplicates: 0,
  deviceOps: 0,
  linkedDeviceOps: 0,
  deviceTimeNs: 0,
  memoryObjects: 0,
  stackSamples: 0,
});

export const TALLY = sourceFact('tally', (draft) => tally(draft, itemAt(draft.sources, 0)));

/** What a later batch could change, such as a slice with no end, is judged here. */
export const tally = (trace: Trace, source: Source, view?: TimeRange): Tally => new Tallier(trace, source, view).run();

class Tallier {
  private readonly counts = noCounts();
  private readonly problems = new ProblemLog();

  constructor(
    private readonly trace: Trace,
    private readonly source: Source,
    private readonly view?: TimeRange,
  ) {}

  run(): Tally {
    if (this.view) this.countRowsIn(this.view);
    else this.countRows();
    for (const track of this.source.tracks) if (track.kind !== 'counter') this.tallyTrack(track);
    this.reportEnds();
    this.reportSharedIds();
    return { counts: this.counts, problems: this.problems.tallies };
  }

  private countRows(): void {
    const { trace, source, counts } = this;
    const lengthOf = (table: TableName) => trace.rowsOf(source, table).to - trace.rowsOf(source, table).from;
    counts.slices = lengthOf('slices') - source.instantCount;
    for (const { order } of source.tracks.filter(holdsSamples))
      counts.slices -= order.sorted.length + order.untimed.length;
    counts.instants = source.instantCount;
    counts.counterSamples = lengthOf('samples');
    counts.flowEvents = lengthOf('flows');
  }

  private countRowsIn(view: TimeRange): void {
    const { trace, source, counts } = this;
    for (const track of source.tracks) {
      const rows = holdsSamples(track) ? [] : rowsInView(trace, view, track);
      if (track.kind === 'counter') counts.counterSamples += rows.length;
      else for (const slice of rows) counts[trace.labelOf(slice).role === Role.Instant ? 'instants' : 'slices']++;
    }
    for (const { process, flowPoints } of trace.threads)
      if (process.source === source) counts.flowEvents += pointsInView(flowPoints, view).length;
  }

  private tallyTrack(track: SliceTrack): void {
    const { trace, view, counts } = this;
    const rows = () => rowsInView(trace, view, track);
    if (track.kind === 'duplicates') {
      counts.duplicates += rows().length;
      for (const slice of rows()) this.report('duplicate', slice);
      return;
    }
    // A slice with no end keeps its lane for good.
    for (const lane of trace.isLive ? [] : track.lanes) {
      if (trace.slices.durNs.get(lane.slices.last()) === UNFINISHED) this.report('unfinished', lane.slices.last());
    }
    for (const slice of track.kind === 'thread' ? track.displaced.view() : [])
      if (!isUsualOverlap(trace, track, slice)) this.report('partial-overlap', slice);
    for (const slice of track.kind === 'samples' ? rows() : [])
      counts.stackSamples += Number(
        trace.labelOf(slice).role === Role.Sample && trace.slices.parent.get(slice) !== NONE,
      );
    if (holdsMemory(track)) counts.memoryObjects += rows().length;
    if (track.kind === 'stream') this.tallyDeviceOps(rows());
  }

  private tallyDeviceOps(ops: Int32Array): void {
    const { trace, view, counts } = this;
    const { timeNs, durNs } = trace.slices;
    counts.deviceOps += ops.length;
    for (let i = 0; i < ops.length; i++) {
      const op = ops[i] ?? 0;
      if (durNs.get(op) !== UNFINISHED) counts.deviceTimeNs += durNs.get(op);
      const launch = launchOf(trace, op);
      if (launch === NONE || !isInView(trace, view, launch)) continue;
      counts.linkedDeviceOps++;
      if (timeNs.get(op) < timeNs.get(launch)) this.report('starts-before-launch', op);
    }
  }

  private reportEnds(): void {
    const { view } = this;
    const { timeNs, record } = this.trace.ends;
    const report = (kind: ProblemKind, end: number) => {
      if (!view || (timeNs.get(end) >= view.startNs && timeNs.get(end) <= view.endNs))
        this.problems.add(kind, { byte: positionOf(record.get(end)) });
    };
    for (const { strayEnds, misnamedEnds, cutShort } of this.source.channels) {
      for (const slice of cutShort) this.report('missing-end', slice);
      for (const end of strayEnds.view()) report('stray-end', end);
      for (const end of misnamedEnds.view()) report('misnamed-end', end);
    }
  }

  /** An id that is used again is in doubt if the call before it is another process's, or a launch that is left with no work. */
  private reportSharedIds(): void {
    const { trace, source } = this;
    const launches = launchesById(trace, source);
    for (const id of new Set(source.callsWithUsedIds.view().map((call) => trace.slices.correlation.get(call)))) {
      for (const call of launches.rows(id)) {
        const earlier = earlierCallWithId(trace, call);
        if (earlier === NONE || !workWithIdOf(trace, call).length) continue;
        const isRobbed = isLaunch(trace.labelOf(earlier).name) && !workWithIdOf(trace, earlier).length;
        if (isRobbed || trace.trackOf(earlier).process !== trace.trackOf(call).process)
          this.report('shared-correlation', call);
      }
    }
  }

  private report(kind: ProblemKind, slice: SliceId): void {
    const { trace, source, view } = this;
    if (!isInView(trace, view, slice)) return;
    const byte = positionOf(trace.slices.record.get(slice));
    this.problems.add(kind, { byte, slice: slice - trace.rowsOf(source, 'slices').from });
  }
}

/**
 * Whether profilers always write such an overlap. An annotation is opened inside one Python frame or op and closed
 * inside another, so it crosses both. A redundant slice is a problem of its own.
 */
function isUsualOverlap(trace: Trace, { isRedundant, lanes }: SliceTrack, slice: SliceId): boolean {
  const { slices } = trace;
  const parent = slices.parent.get(slice);
  const blocker = ({ slices: rows }: Lane) => rows.at(rows.firstAfter(slices.timeNs, slices.timeNs.get(slice)) - 1);
  const { role } = trace.labelOf(slice);
  const isUsual = (other: SliceId) => isRedundant?.(other) || mayCross(role, trace.labelOf(other).role);
  if (isRedundant?.(slice)) return true;
  for (let lane = parent === NONE ? 0 : slices.lane.get(parent) + 1; lane < slices.lane.get(slice); lane++)
    if (!isUsual(blocker(itemAt(lanes, lane)))) return false;
  return true;
}

/** A step is an annotation, and some versions file annotations as ops. */
const CROSSING_KINDS: Partial<Record<Role, string>> = {
  [Role.Step]: 'annotation',
  [Role.Annotation]: 'annotation',
  [Role.FrameworkOp]: 'op',
  [Role.PythonFunction]: 'frame',
};

function mayCross(one: Role, other: Role): boolean {
  const [first, second] = [CROSSING_KINDS[one], CROSSING_KINDS[other]];
  return Boolean(first && second) && first !== second;
}
