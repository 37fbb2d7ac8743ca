import type { TrackGroup, TrackInfo, TrackKind } from '../../protocol/engine.ts';
import type { Trace } from '../model/trace.ts';
import { GLOBAL_PID, type Process, type Thread, type Track } from '../model/tracks.ts';
import { displayName } from './slice-ref.ts';

const KIND_ORDER: TrackKind[] = ['thread', 'stream', 'derived', 'waits', 'duplicates', 'instants', 'async', 'counter'];

const KIND_SUFFIX: Partial<Record<TrackKind, string>> = {
  derived: 'annotations',
  waits: 'waits',
  duplicates: 'duplicates',
};

/** How PyTorch labels the pid of a device. */
const DEVICE_LABEL = /^(GPU|XPU|NPU) \d+$/;

/** The tracks that have something to draw, named and grouped by process and device. */
export function layOutTracks(trace: Trace): TrackGroup[] {
  const collator = new Intl.Collator('en', { numeric: true });
  const bySortIndex = (a: Process | Thread, b: Process | Thread) => (a.sortIndex ?? 0) - (b.sortIndex ?? 0);
  const isMain = (thread: Thread) => Number(thread.tid === thread.process.pid);
  const threadOrder = (a: Thread, b: Thread) =>
    isMain(b) - isMain(a) || bySortIndex(a, b) || collator.compare(a.tid, b.tid);
  const kindOrder = (a: Track, b: Track) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind);

  const groupsOf = (process: Process): TrackGroup[] => {
    const tracksOf = (threads: Thread[]): Track[] =>
      threads.sort(threadOrder).flatMap((thread) =>
        Object.values(thread.tracks)
          .filter((track) => track !== undefined)
          .sort(kindOrder),
      );
    const threads = [...process.threads.values()];
    const loose = [...process.tracks.values()].sort(
      (a, b) => kindOrder(a, b) || collator.compare(trackName(a), trackName(b)),
    );
    // In a container, the program's pid can equal a device's number.
    const device = tracksOf(threads.filter(isStream));
    const host = tracksOf(threads.filter((thread) => !isStream(thread)));
    (device.length && !host.length ? device : host).push(...loose);
    return [hostGroup(process, host, device.length > 0), deviceGroup(process, device)];
  };

  const isGlobal = (process: Process) => Number(process.pid === GLOBAL_PID);
  return trace.processes
    .toSorted((a, b) => isGlobal(a) - isGlobal(b) || bySortIndex(a, b) || collator.compare(a.pid, b.pid))
    .flatMap(groupsOf)
    .filter((group) => group.tracks.length > 0);
}

const isStream = ({ tracks }: Thread): boolean => Boolean(tracks.stream ?? tracks.waits ?? tracks.derived);

function hostGroup(process: Process, tracks: Track[], sharesPidWithDevice: boolean): TrackGroup {
  const { pid } = process;
  const isNumber = /^-?\d+$/.test(pid);
  const name = pid === GLOBAL_PID ? 'Whole trace' : process.name || (isNumber ? `Process ${pid}` : pid);
  const labels = [...process.labels].filter(
    (label) => label !== name && !(sharesPidWithDevice && DEVICE_LABEL.test(label)),
  );
  const detail = [...labels, ...(process.name && isNumber ? [`pid ${pid}`] : [])].join(' · ');
  return { name: displayName(name), detail: displayName(detail), isDevice: false, tracks: describe(tracks) };
}

function deviceGroup(process: Process, tracks: Track[]): TrackGroup {
  const name =
    [...process.labels].find((label) => DEVICE_LABEL.test(label)) ?? (process.name || `Device ${process.pid}`);
  return { name: displayName(name), detail: displayName(process.deviceName), isDevice: true, tracks: describe(tracks) };
}

function describe(tracks: Track[]): TrackInfo[] {
  return tracks
    .filter((track) => track.order.sorted.length > 0)
    .map((track): TrackInfo => {
      const info = { id: track.id, kind: track.kind, name: displayName(trackName(track)) } as const;
      if (track.kind !== 'counter') return { ...info, lanes: track.lanes.length };
      const { min, max } = track.values.over(0, track.order.sorted.length);
      return { ...info, lanes: 1, values: { min, max } };
    });
}

function trackName({ kind, owner }: Track): string {
  if (typeof owner === 'string') {
    if (kind === 'async') return owner ? `${owner} (async)` : 'Async';
    return owner || (kind === 'instants' ? 'Instants' : 'Counter');
  }
  const noun = isStream(owner) ? 'Stream' : 'Thread';
  const name = owner.name || (/^-?\d+$/.test(owner.tid) ? `${noun} ${owner.tid}` : owner.tid);
  return KIND_SUFFIX[kind] ? `${name} · ${KIND_SUFFIX[kind]}` : name;
}
