import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import { collectiveKey } from '../../dialects/registry.ts';
import type { LoadedTrace } from '../../load/loaded-trace.ts';
import { RowList } from '../../model/row-list.ts';
import type { Source } from '../../model/source.ts';
import type { Thread, Track } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { visitArgs } from '../../query/slice-args.ts';

export interface Collective extends TimeRange {
  slice: SliceId;
  /** Its process group and sequence number, if the trace has them. */
  key?: string;
  stream: string;
}

/** One rank's, in time order, and what to add to their times. */
export interface Side {
  collectives: Collective[];
  moveNs: Nanoseconds;
}

export async function collectivesBySource(job: Job, loaded: LoadedTrace): Promise<Map<Source, Collective[]>> {
  const found = new Map<Source, Collective[]>();
  for (const source of loaded.trace.sources) {
    const streams = loaded.trace.tracks.filter(({ kind, process }) => kind === 'stream' && process.source === source);
    found.set(source, await collectivesOn(job, loaded, streams));
  }
  return found;
}

/** In time order. */
export async function collectivesOn(job: Job, loaded: LoadedTrace, streams: Track[]): Promise<Collective[]> {
  const { trace } = loaded;
  const { slices } = trace;
  const ids = new RowList();
  for (const { order } of streams) {
    await job.forEach(order.sorted.view(), (slice) => {
      if (trace.labelOf(slice).role === Role.Communication && Number.isFinite(slices.endNs(slice))) ids.push(slice);
    });
  }
  const found: Collective[] = [];
  await visitArgs(job, loaded, ids.view(), (args, index) => {
    const slice = ids.at(index);
    found.push({
      slice,
      key: collectiveKey(trace.labelOf(slice).name, args),
      stream: (trace.trackOf(slice).owner as Thread).tid,
      startNs: slices.timeNs.get(slice),
      endNs: slices.endNs(slice),
    });
  });
  return found.sort((a, b) => a.startNs - b.startNs);
}

/**
 * Pairs two ranks' collectives, with their times moved: by key where both have one, and otherwise by stream and by
 * overlapping each other most. Never by their number, since a trace can lack any of them.
 */
export function matchCollectives(first: Side, second: Side): [Collective, Collective][] {
  const [ours = [], theirs = []] = [first, second].map(({ collectives, moveNs }) =>
    collectives.map((one) => ({ ...one, startNs: one.startNs + moveNs, endNs: one.endNs + moveNs })),
  );
  const byKey = new Map(theirs.map((one) => [one.key, one]));
  const keyed = ours.flatMap((one): [Collective, Collective][] => {
    const other = one.key === undefined ? undefined : byKey.get(one.key);
    return other ? [[one, other]] : [];
  });
  const paired = new Set(keyed.flat());
  const streams = new Set(ours.map(({ stream }) => stream));
  const on = (list: Collective[], stream: string) => list.filter((one) => one.stream === stream && !paired.has(one));
  return [...keyed, ...[...streams].flatMap((stream) => matchOverlaps(on(ours, stream), on(theirs, stream)))];
}

function matchOverlaps(ours: Collective[], theirs: Collective[]): [Collective, Collective][] {
  const best = new Map<Collective, { other: Collective; overlapNs: Nanoseconds }>();
  const offer = (one: Collective, other: Collective, overlapNs: Nanoseconds) => {
    if (overlapNs > (best.get(one)?.overlapNs ?? 0)) best.set(one, { other, overlapNs });
  };
  for (let [i, j] = [0, 0]; ; ) {
    const [a, b] = [ours[i], theirs[j]];
    if (!a || !b) break;
    const overlapNs = a.key && b.key ? 0 : Math.min(a.endNs, b.endNs) - Math.max(a.startNs, b.startNs);
    offer(a, b, overlapNs);
    offer(b, a, overlapNs);
    if (a.endNs < b.endNs) i++;
    else j++;
  }
  return ours.flatMap((one): [Collective, Collective][] => {
    const other = best.get(one)?.other;
    return other && best.get(other)?.other === one ? [[one, other]] : [];
  });
}
