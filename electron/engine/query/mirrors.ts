// Tracks that show slices of other tracks again: a process's steps, and a thread without its Python frames.
import { Role } from '../../protocol/roles.ts';
import type { SliceId, TrackId } from '../../protocol/units.ts';
import { inferenceStepOf } from '../dialects/inference.ts';
import { remember } from '../import/remember.ts';
import { Int32Column, itemAt } from '../model/columns.ts';
import { derived, labelTable } from '../model/derived.ts';
import type { Mirrors, Trace } from '../model/trace.ts';
import { type Process, SliceTrack, type Track } from '../model/tracks.ts';
import { indexLanes } from '../pipeline/index-lanes.ts';
import { type NestColumns, nest } from '../pipeline/nest.ts';
import { Placer } from '../pipeline/placer.ts';
import { sliceTieBreak, sort } from '../pipeline/sort.ts';

export const mirrorsOf = (trace: Trace): Mirrors => trace.chosenMirrors ?? ownMirrors(trace);

const ownMirrors = (trace: Trace) => trace.storedMirrors ?? mirrorsOfDraft(trace);

/** Makes these slices the steps or, without any, those that the trace itself marks. */
export function replaceSteps(trace: Trace, slices?: Int32Array): void {
  trace.generation++;
  trace.chosenMirrors = undefined;
  if (!slices) return;
  const { all: own, folded } = ownMirrors(trace);
  const all = [...own];
  trace.chosenMirrors = { all, folded, ...mirrorSteps(trace, slices, all) };
}

function addMirror(trace: Trace, all: SliceTrack[], kind: 'steps' | 'thread', home: SliceTrack): SliceTrack {
  const track = new SliceTrack(
    -1 - all.length,
    kind,
    home.process,
    kind === 'steps' ? 'Steps' : home.owner,
    trace.slices,
  );
  all.push(track);
  return track;
}

function mirrorSteps(trace: Trace, slices: Iterable<SliceId>, all: SliceTrack[]) {
  const steps = new Map<Process, SliceTrack>();
  const stepThreads = new Set<Track>();
  for (const step of slices) {
    const home = trace.trackOf(step);
    if (home.kind !== 'thread' || !Number.isFinite(trace.slices.timeNs.get(step))) continue;
    remember(steps, home.process, () => addMirror(trace, all, 'steps', home)).order.arrived.push(step);
    stepThreads.add(home);
  }
  const [placer, columns] = [new Placer(), newColumns(trace)];
  for (const track of steps.values()) indexLanes(nest(columns, track, sort(track.order, sliceTieBreak(trace)), placer));
  return { steps, stepThreads };
}

/** 1 for the profiler's own steps, and more for each level of an inference engine's annotations. */
const stepKinds = labelTable(({ role, name }) =>
  role === Role.Step ? 1 : role === Role.Annotation ? 2 + (inferenceStepOf(name)?.level ?? -2) : 0,
);

/** Of the kinds of step that a process has, the one of which it has most. An inner kind only stands in for an outer. */
function markedSteps(trace: Trace): SliceId[] {
  const kinds = stepKinds(trace);
  const byProcess = new Map<Process, SliceId[][]>();
  trace.forEachLabelled(kinds, (step) => {
    const lists = remember(byProcess, trace.trackOf(step).process, () => [[], [], []]);
    lists[(kinds[trace.slices.label.get(step)] ?? 0) - 1]?.push(step);
  });
  return [...byProcess.values()].flatMap(([own = [], outer = [], inner = []]) => {
    const engine = outer.length ? outer : inner;
    return engine.length > own.length ? engine : own;
  });
}

const mirrorsOfDraft = derived((trace): Mirrors => {
  const all: SliceTrack[] = [];
  const { steps, stepThreads } = mirrorSteps(trace, markedSteps(trace), all);
  const placer = new Placer();
  const folded = new Map<Track, SliceTrack>();
  forEachWithRole(trace, Role.PythonFunction, (frame) => {
    const home = trace.trackOf(frame);
    if (home.kind === 'thread' && !folded.has(home)) folded.set(home, addMirror(trace, all, 'thread', home));
  });
  const foldedColumns = { ...newColumns(trace), lane: trace.slices.foldedLane };
  for (const [home, track] of folded) {
    const rows = home.order.sorted.view().filter((slice) => trace.labelOf(slice).role !== Role.PythonFunction);
    track.order.sorted.replace(0, 0, rows);
    indexLanes(
      nest(foldedColumns, track, { startNs: Number.NEGATIVE_INFINITY, endNs: Number.POSITIVE_INFINITY }, placer),
    );
  }
  return { all, steps, stepThreads, folded };
});

function newColumns({ slices: { timeNs, durNs } }: Trace): NestColumns {
  return { timeNs, durNs, parent: new Int32Column(), lane: new Int32Column() };
}

function forEachWithRole(trace: Trace, role: Role, visit: (slice: SliceId) => void): void {
  trace.forEachLabelled(
    Uint8Array.from(trace.labels, (label) => Number(label.role === role)),
    visit,
  );
}

/** A real track or a mirror. */
export function drawnTrack(trace: Trace, id: TrackId): Track {
  return id < 0 ? itemAt(mirrorsOf(trace).all, -1 - id) : trace.track(id);
}

export function foldedLaneOf(trace: Trace, slice: SliceId): number | undefined {
  const { folded } = mirrorsOf(trace);
  return folded.has(trace.trackOf(slice)) && trace.labelOf(slice).role !== Role.PythonFunction
    ? trace.slices.foldedLane.get(slice)
    : undefined;
}

export function isStep(trace: Trace, slice: SliceId): boolean {
  const order = mirrorsOf(trace).steps.get(trace.trackOf(slice).process)?.order;
  const startNs = trace.slices.timeNs.get(slice);
  return order?.sorted.view(order.firstFrom(startNs), order.firstAfter(startNs)).includes(slice) ?? false;
}
