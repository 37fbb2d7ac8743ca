import type { Problem, Totals } from '../../protocol/engine.ts';
import type { SourceInfo } from '../../protocol/sources.ts';
import type { SliceId, TimeRange } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import { derived } from '../model/derived.ts';
import { UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import { holdsMemory, type Lane, type SliceTrack } from '../model/tracks.ts';
import { FoundProblems } from './found-problems.ts';
import { launchOf } from './links.ts';

export interface Summary {
  totals: Totals;
  /** Missing if nothing has a time. */
  bounds?: TimeRange;
  problems: Problem[];
}

/** Counts what a trace holds. What a later batch could change, such as a slice with no end, is judged here. */
export const summarize = derived((trace): Summary => {
  const problems = new FoundProblems(trace);
  const totals = countEvents(trace);
  for (const track of trace.tracks) {
    if (track.kind !== 'counter') tallyTrack(trace, track, totals, problems);
  }
  reportEnds(trace, problems);
  reportSharedIds(trace, problems);
  return { totals, bounds: boundsOf(trace), problems: problems.list() };
});

export const describeSources = (trace: Trace): SourceInfo[] =>
  trace.sourcesInOrder.map(({ name, format, rank, eventCount, alignment }) => ({
    name,
    format,
    rank,
    events: eventCount,
    alignment,
  }));

function countEvents(trace: Trace): Totals {
  return {
    events: trace.eventCount,
    slices: trace.slices.length - trace.instantCount,
    instants: trace.instantCount,
    counterSamples: trace.samples.length,
    flowEvents: trace.flows.length,
    duplicates: 0,
    deviceOps: 0,
    linkedDeviceOps: 0,
    deviceTimeNs: 0,
    memoryObjects: 0,
    otherPhases: Object.fromEntries([...trace.otherPhases].sort()),
  };
}

function tallyTrack(trace: Trace, track: SliceTrack, totals: Totals, problems: FoundProblems): void {
  const rows = track.order.sorted.view();
  if (track.kind === 'duplicates') {
    totals.duplicates += rows.length;
    for (const slice of rows) problems.addSlice('duplicate', slice);
    return;
  }
  // A slice with no end keeps its lane for good.
  for (const lane of trace.isLive ? [] : track.lanes) {
    if (trace.slices.durNs.get(lane.slices.last()) === UNFINISHED) problems.addSlice('unfinished', lane.slices.last());
  }
  if (track.kind === 'thread') {
    for (const slice of track.displaced.view())
      if (!isDueToRedundancy(trace, track, slice)) problems.addSlice('partial-overlap', slice);
  }
  if (holdsMemory(track)) totals.memoryObjects += rows.length;
  if (track.kind === 'stream') {
    totals.deviceOps += rows.length;
    tallyDeviceOps(trace, rows, totals, problems);
  }
}

/** Whether a displaced slice is redundant, or has only such slices between its parent and itself. */
function isDueToRedundancy({ slices }: Trace, { isRedundant, lanes }: SliceTrack, slice: SliceId): boolean {
  if (!isRedundant) return false;
  const parent = slices.parent.get(slice);
  const between = lanes.slice(parent === NONE ? 0 : slices.lane.get(parent) + 1, slices.lane.get(slice));
  const blocker = ({ slices: rows }: Lane) => rows.at(rows.firstAfter(slices.timeNs, slices.timeNs.get(slice)) - 1);
  return isRedundant(slice) || between.every((lane) => isRedundant(blocker(lane)));
}

function tallyDeviceOps(trace: Trace, ops: Int32Array, totals: Totals, problems: FoundProblems): void {
  const { timeNs, durNs } = trace.slices;
  for (let i = 0; i < ops.length; i++) {
    const op = ops[i] ?? 0;
    if (durNs.get(op) !== UNFINISHED) totals.deviceTimeNs += durNs.get(op);
    const launch = launchOf(trace, op);
    if (launch === NONE) continue;
    totals.linkedDeviceOps++;
    if (timeNs.get(op) < timeNs.get(launch)) problems.addSlice('starts-before-launch', op);
  }
}

function reportEnds(trace: Trace, problems: FoundProblems): void {
  const { channels, ends } = trace;
  for (const { strayEnds, misnamedEnds, cutShort } of channels) {
    for (const slice of cutShort) problems.addSlice('missing-end', slice);
    for (const end of strayEnds.view()) problems.add('stray-end', ends.record.get(end));
    for (const end of misnamedEnds.view()) problems.add('misnamed-end', ends.record.get(end));
  }
}

/** A second call with a launch's id is in doubt only if the id has device work and the call is not part of it. */
function reportSharedIds(trace: Trace, problems: FoundProblems): void {
  const { slices } = trace;
  for (const call of trace.outrankedLaunches) {
    const id = slices.correlation.get(call);
    const { launchesByCorrelation, deviceWorkByCorrelation } = trace.sourceOf(call);
    const launch = launchesByCorrelation.first(id);
    const isPartOfIt =
      trace.trackOf(call).owner === trace.trackOf(launch).owner && slices.timeNs.get(call) <= slices.endNs(launch);
    if (!isPartOfIt && deviceWorkByCorrelation.first(id) !== NONE) problems.addSlice('shared-correlation', call);
  }
}

/** Of a part they are the whole's, so that times count from the same start. */
export const boundsOf = (trace: Trace): TimeRange | undefined => trace.part?.whole ?? loadedBounds(trace);

export const loadedBounds = derived(({ tracks, slices }): TimeRange | undefined => {
  let startNs = Number.POSITIVE_INFINITY;
  let endNs = Number.NEGATIVE_INFINITY;
  for (const track of tracks) {
    const { order } = track;
    if (!order.sorted.length) continue;
    startNs = Math.min(startNs, order.timeAt(0));
    endNs = Math.max(endNs, order.timeAt(order.sorted.length - 1));
    for (const lane of track.kind === 'counter' ? [] : track.lanes) {
      const laneEndNs = slices.endNs(lane.slices.last());
      if (lane.slices.length && laneEndNs !== UNFINISHED) endNs = Math.max(endNs, laneEndNs);
    }
  }
  return startNs <= endNs ? { startNs, endNs } : undefined;
});
