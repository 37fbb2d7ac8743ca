import type { ThreadLife, TrackGroup, TrackInfo, TrackKind } from '../../protocol/engine.ts';
import { Role } from '../../protocol/roles.ts';
import { COLLECTION_CATEGORY } from '../../protocol/samples.ts';
import { holdsLeftovers, isDeviceLabel } from '../dialects/names.ts';
import { derived } from '../model/derived.ts';
import { naturalOrder } from '../model/natural-order.ts';
import type { Trace } from '../model/trace.ts';
import { GLOBAL_PID, holdsMemory, type Process, type Thread, type Track } from '../model/tracks.ts';
import { layersOf } from './layers.ts';
import { mirrorsOf } from './mirrors.ts';
import { clipName } from './names.ts';
import { boundsOf, outlineOf, StreamUse } from './outline.ts';
import { inRank, type Rank, rankOf } from './ranks.ts';

const KIND_ORDER: TrackKind[] = [
  'steps',
  'thread',
  'states',
  'samples',
  'stream',
  'derived',
  'waits',
  'duplicates',
  'instants',
  'async',
  'counter',
];

const KIND_SUFFIX: Partial<Record<TrackKind, string>> = {
  thread: 'other',
  states: 'state',
  samples: 'stacks',
  stream: 'kernels',
  derived: 'annotations',
  waits: 'waits',
  duplicates: 'duplicates',
};

const isNumber = (id: string) => /^-?\d+$/.test(id);

/**
 * Any program may call a category "kernel", so a thread that also has ordinary slices stays a thread, unless its
 * pid is a device's. A device's pid can also hold host threads: see `holdsLeftovers`.
 */
function isStream(trace: Trace, { tracks, process: { labels } }: Thread): boolean {
  if (!tracks.thread) return Boolean(tracks.stream ?? tracks.waits ?? tracks.derived);
  const role = outlineOf(trace, tracks.thread)?.firstRole;
  const isHostWork = role !== Role.Other && role !== Role.Instant;
  return !isHostWork && labels.size > 0 && [...labels].every(isDeviceLabel);
}

/**
 * The tracks that have something to draw, named and grouped by process and device. They go from steps through the
 * main thread and other threads to compute streams, communication and copies.
 */
export const layOutTracks = derived((trace): TrackGroup[] => {
  const bySortIndex = (a: Process | Thread, b: Process | Thread) => (a.sortIndex ?? 0) - (b.sortIndex ?? 0);
  const byKind = (a: Track, b: Track) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind);
  const tracksOf = (threads: Thread[]): Track[] =>
    threads
      .map((thread) => {
        const { whole, id } = thread.process;
        if (isStream(trace, thread))
          return { thread, peer: thread, place: streamPlace(trace, thread), layer: whole ? id : -1 };
        // A host thread's layers follow it.
        const peer = whole?.threads.get(thread.tid) ?? thread;
        return { thread, peer, place: threadPlace(trace, peer), layer: 0 };
      })
      .sort(
        (a, b) =>
          a.place - b.place || a.layer - b.layer || bySortIndex(a.peer, b.peer) || naturalOrder(a.peer.tid, b.peer.tid),
      )
      .flatMap(({ thread }) =>
        Object.values(thread.tracks)
          .filter((track) => track !== undefined)
          .sort(byKind),
      );

  const groupsOf = (process: Process) => {
    const parts = [process, ...layersOf(trace, process)];
    const threads = parts.flatMap((part) => [...part.threads.values()]);
    const steps = mirrorsOf(trace).steps.get(process);
    const loose = parts
      .flatMap((part) => [...part.tracks.values()])
      .sort((a, b) => byKind(a, b) || naturalOrder(trackName(trace, a), trackName(trace, b)));
    // In a container, the program's pid can equal a device's number.
    const device = tracksOf(threads.filter((thread) => isStream(trace, thread)));
    const host = [...(steps ? [steps] : []), ...tracksOf(threads.filter((thread) => !isStream(trace, thread)))];
    (device.length && !host.length ? device : host).push(...loose);
    const isIdle = host.every(({ order }) => !order.sorted.length);
    const isAside = isIdle || holdsLeftovers(process.ownPid, device.length > 0);
    const hostPlace = process.pid === GLOBAL_PID ? 4 : steps ? 0 : isAside ? 3 : 1;
    const rank = rankOf(trace, process);
    const group = (place: number, { key, name, ...rest }: Omit<TrackGroup, 'tracks'>, tracks: Track[]) => ({
      place: 10 * (rank?.index ?? 0) + place,
      group: {
        ...rest,
        key: keyIn(rank, key),
        name: inRank(trace, process, name),
        rank: rank && { title: rank.title, source: process.source.name },
        tracks: describe(trace, tracks),
      },
    });
    return [group(hostPlace, nameHost(process, device.length > 0), host), group(2, nameDevice(process), device)];
  };

  return trace.processes
    .filter(({ whole }) => !whole)
    .sort((a, b) => bySortIndex(a, b) || naturalOrder(a.ownPid, b.ownPid))
    .flatMap(groupsOf)
    .sort((a, b) => a.place - b.place)
    .flatMap(({ group }) => (group.tracks.length ? group : []));
});

const keyIn = (rank: Rank | undefined, key: string) => (rank ? `${JSON.stringify(rank.file)}${key}` : key);

function threadPlace(trace: Trace, { tid, process, tracks }: Thread): number {
  if (tracks.thread && mirrorsOf(trace).stepThreads.has(tracks.thread)) return 0;
  if (tid === process.ownPid) return 1;
  return tracks.thread?.order.sorted.length ? 2 : 3;
}

function streamPlace(trace: Trace, { tracks }: Thread): number {
  return tracks.stream ? (outlineOf(trace, tracks.stream)?.stream?.use ?? StreamUse.Copies) : StreamUse.Copies + 1;
}

function nameHost(process: Process, sharesPidWithDevice: boolean): Omit<TrackGroup, 'tracks'> {
  const { ownPid: pid } = process;
  const name = pid === GLOBAL_PID ? 'Whole trace' : process.name || (isNumber(pid) ? `Process ${pid}` : pid);
  const labels = [...process.labels].filter(
    (label) => label !== name && !(sharesPidWithDevice && isDeviceLabel(label)),
  );
  const detail = [...labels, ...(process.name && isNumber(pid) ? [`pid ${pid}`] : [])].join(' · ');
  return { key: JSON.stringify(['host', pid]), name: clipName(name), detail: clipName(detail), isDevice: false };
}

function nameDevice({ ownPid: pid, labels, name, deviceName }: Process): Omit<TrackGroup, 'tracks'> {
  const title = [...labels].find(isDeviceLabel) ?? (name || `Device ${pid}`);
  return { key: JSON.stringify(['device', pid]), name: clipName(title), detail: clipName(deviceName), isDevice: true };
}

function describe(trace: Trace, tracks: Track[]): TrackInfo[] {
  const { startNs = Number.NaN, endNs = Number.NaN } = boundsOf(trace) ?? {};
  const lifeOf = ({ kind, owner }: Track) => (kind === 'thread' && typeof owner !== 'string' ? owner.life : undefined);
  // A recorded thread is shown even if it did nothing, unless it lived outside the time that was recorded.
  const isAlive = (life?: ThreadLife) => life && life.startNs <= endNs && life.endNs >= startNs;
  return tracks
    .filter((track) => track.order.sorted.length > 0 || isAlive(lifeOf(track)))
    .map((track): TrackInfo => {
      const { id, kind, owner, process } = track;
      const key = keyIn(
        rankOf(trace, process),
        JSON.stringify([kind, process.ownPid, typeof owner === 'string' ? owner : owner.tid]),
      );
      const info = { id, key, kind, name: clipName(trackName(trace, track)) } as const;
      if (track.kind === 'counter') return { ...info, lanes: 1, values: outlineOf(trace, track)?.values };
      const folded = mirrorsOf(trace).folded.get(track);
      return {
        ...info,
        lanes: Math.max(1, track.lanes.length),
        folded: folded && { id: folded.id, lanes: folded.lanes.length },
        life: lifeOf(track),
        holdsMemory: holdsMemory(track),
        isAsleep: outlineOf(trace, track)?.isAsleep ?? false,
      };
    });
}

/** The name of the process or the device that a track is shown under, without its rank. */
export function groupNameOf(trace: Trace, { owner, process }: Track): string {
  const whole = process.whole ?? process;
  const threads = typeof owner === 'string' ? process.threads.values() : [owner];
  for (const thread of threads) if (!isStream(trace, thread)) return nameHost(whole, false).name;
  return (process.threads.size ? nameDevice(whole) : nameHost(whole, false)).name;
}

export function trackName(trace: Trace, track: Track): string {
  const { whole, name: layer } = track.process;
  const name = ownName(trace, track);
  return whole && !name.includes(layer) ? `${name} · ${layer}` : name;
}

function ownName(trace: Trace, track: Track): string {
  const { kind, owner } = track;
  if (typeof owner === 'string') {
    if (holdsMemory(track)) return 'Memory objects';
    if (owner === COLLECTION_CATEGORY) return 'Garbage collections';
    if (kind === 'async') return owner ? `${owner} (async)` : 'Async';
    return owner || (kind === 'instants' ? 'Instants' : 'Counter');
  }
  const noun = isStream(trace, owner) ? 'Stream' : 'Thread';
  const name = owner.name || (isNumber(owner.tid) ? `${noun} ${owner.tid}` : owner.tid);
  if (kind === 'derived' && owner.process.whole && !owner.tracks.stream) return name;
  const suffix =
    kind === (isStream(trace, owner) ? 'stream' : 'thread') || (kind === 'thread' && !owner.tracks.stream)
      ? ''
      : KIND_SUFFIX[kind];
  return suffix ? `${name} · ${suffix}` : name;
}
