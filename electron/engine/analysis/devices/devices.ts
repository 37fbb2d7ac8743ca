import type { Selection } from '../../../protocol/analysis.ts';
import type { DeviceId } from '../../../protocol/insights.ts';
import type { TimeRange } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import type { Source } from '../../model/source.ts';
import type { Trace } from '../../model/trace.ts';
import type { Process, SliceTrack } from '../../model/tracks.ts';
import { layOutTracks } from '../../query/layout.ts';
import { clipName } from '../../query/names.ts';
import { moved, outlineOf, spanning } from '../../query/outline.ts';
import { rankOf } from '../../query/ranks.ts';

export interface Device {
  id: DeviceId;
  name: string;
  model: string;
  rank?: number;
  /** That of its group of tracks. */
  key: string;
  process: Process;
  streams: SliceTrack[];
  /** From its first operation's start to its last one's end. */
  span: TimeRange;
}

/** Those with work, in the order of their tracks. */
export const devicesOf = derived((trace): Device[] => {
  const devices: Device[] = [];
  const modelsBySource = new Map<Source, Set<string>>();
  for (const { source, deviceName } of trace.processes)
    if (deviceName) modelsBySource.set(source, (modelsBySource.get(source) ?? new Set<string>()).add(deviceName));
  for (const { key, name, tracks } of layOutTracks(trace)) {
    const streams = tracks.filter(({ kind }) => kind === 'stream').map(({ id }) => trace.track(id) as SliceTrack);
    if (!streams[0]) continue;
    const process = streams[0].process.whole ?? streams[0].process;
    const rank = rankOf(trace, process)?.rank ?? process.source.rank;
    // ROCm numbers its devices differently in the events and in the list of their names.
    const models = modelsBySource.get(process.source) ?? new Set();
    const model = clipName(process.deviceName || (models.size === 1 ? [...models].join() : ''));
    const span = spanOf(trace, streams);
    devices.push({ id: devices.length, name, model, rank, key, process, streams, span });
  }
  return devices;
});

function spanOf(trace: Trace, streams: SliceTrack[]): TimeRange {
  const spans = streams.map((track) => {
    const finished = outlineOf(trace, track)?.stream?.finished;
    return finished && moved(finished, track.process.source.shiftNs);
  });
  return spanning(spans) ?? { startNs: Number.POSITIVE_INFINITY, endNs: Number.NEGATIVE_INFINITY };
}

const devicesByRun = derived((trace) => {
  const byRun = new Map<string, Device[]>();
  for (const device of devicesOf(trace))
    if (!byRun.get(device.process.run)?.push(device)) byRun.set(device.process.run, [device]);
  return byRun;
});

export const devicesOfRun = (trace: Trace, { run }: Process): Device[] => devicesByRun(trace).get(run) ?? [];

/** A number for a device that holds in any trace which has its source. */
export const placeInSource = ({ streams, process }: Device): number =>
  itemAt(streams, 0).id - itemAt(process.source.tracks, 0).id;

const devicesByStream = derived((trace) => new Map(devicesOf(trace).map((device) => [device.streams[0], device])));

/** The device that has this `placeInSource`. */
export const deviceAt = (trace: Trace, source: Source, place: number): Device =>
  devicesByStream(trace).get(source.tracks[place] as SliceTrack) as Device;

/** A selection with any of a device's streams is about that whole device. One with no stream is about all. */
export function devicesIn(trace: Trace, { tracks }: Selection): Device[] {
  const selected = new Set(tracks);
  const chosen = devicesOf(trace).filter(({ streams }) => streams.some(({ id }) => selected.has(id)));
  return chosen.length ? chosen : devicesOf(trace);
}
