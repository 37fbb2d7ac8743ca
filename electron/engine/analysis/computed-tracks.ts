import type { Probe, TrackGroup, TrackInfo } from '../../protocol/engine.ts';
import type { Tile, TileKey } from '../../protocol/tiles.ts';
import type { Nanoseconds, TrackId } from '../../protocol/units.ts';
import { itemAt } from '../model/columns.ts';
import { derived } from '../model/derived.ts';
import type { CounterTrack } from '../model/tracks.ts';
import { probeCounter } from '../query/counters.ts';
import { Job } from '../query/job.ts';
import { buildCounterTile } from '../query/tiles.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import { BusyStrip } from './devices/busy-strip.ts';
import { wholeWork } from './devices/device-work.ts';
import { devicesOf } from './devices/devices.ts';
import { type LaunchCounter, launchCounters } from './devices/launch-counters.ts';
import type { MemoryCounter } from './memory/memory-tracks.ts';
import { memoryCounters } from './memory/memory-tracks.ts';

/** Their ids count down from these, clear of the mirrors. */
const FIRST_STRIP = -(2 ** 24);
const FIRST_COUNTER = -(2 ** 25);
const FIRST_MEMORY = -(2 ** 26);

export const isComputed = (track: TrackId): boolean => track <= FIRST_STRIP;

const stripsOf = derived((): Promise<BusyStrip>[] => []);

const infoOf = ({ id, owner, values, order }: CounterTrack, key: string, name = owner): TrackInfo => ({
  id,
  key: `${key} ${owner}`,
  kind: 'counter',
  name,
  lanes: 1,
  values: { min: 0, max: values.over(0, order.sorted.length).max },
  isComputed: true,
});

/** What the analyses draw on the timeline. A recording gets them when it ends, since each batch would undo them. */
export class ComputedTracks {
  private counters: LaunchCounter[] = [];
  private areCountersShown = false;
  private memory: MemoryCounter[] = [];

  constructor(private readonly loaded: LoadedTrace) {}

  /** Returns how many there are. */
  async showCounters(job: Job, areShown = this.areCountersShown): Promise<number> {
    if (areShown) this.counters = await launchCounters(job, this.loaded, FIRST_COUNTER);
    this.areCountersShown = areShown;
    return areShown ? this.counters.length : 0;
  }

  /** Returns how many there are. */
  async showMemory(job: Job): Promise<number> {
    this.memory = await memoryCounters(job, this.loaded, FIRST_MEMORY);
    return this.memory.length;
  }

  /** For when times have changed. */
  async renew(job: Job): Promise<void> {
    await this.showCounters(job);
    if (this.memory.length) await this.showMemory(job);
  }

  /** A stream's queue goes below it, and the memory comes last. */
  addTo(groups: TrackGroup[]): TrackGroup[] {
    const { trace } = this.loaded;
    const devices = new Map(trace.isLive ? [] : devicesOf(trace).map((device) => [device.key, device]));
    return groups.map((group) => {
      const device = devices.get(group.key);
      const memory = this.memory
        .filter((one) => (one.device ? one.device.key === group.key : group.tracks.some(({ id }) => id === one.home)))
        .map(({ track }) => ({ ...infoOf(track, group.key), showsMemory: true }));
      if (!device) return memory.length ? { ...group, tracks: [...group.tracks, ...memory] } : group;
      const own = this.areCountersShown ? this.counters.filter((counter) => counter.device.key === group.key) : [];
      const after = (info?: TrackInfo) =>
        own
          .filter(({ stream }) => stream?.id === info?.id)
          .map(({ track }) => infoOf(track, (info ?? group).key, info && `${info.name} · ${track.owner}`));
      const tracks = [...group.tracks.flatMap((info) => [info, ...after(info)]), ...after(), ...memory];
      return { ...group, tracks, busyTrack: FIRST_STRIP - device.id };
    });
  }

  async tile(key: TileKey): Promise<Tile> {
    return key.track > FIRST_COUNTER
      ? (await this.strip(key.track)).tile(key)
      : buildCounterTile(this.counter(key.track), key);
  }

  async probe(track: TrackId, timeNs: Nanoseconds, slackNs: Nanoseconds): Promise<Probe | undefined> {
    return track > FIRST_COUNTER
      ? (await this.strip(track)).probe(timeNs)
      : probeCounter(this.counter(track), timeNs, slackNs);
  }

  counter(track: TrackId) {
    return (
      track > FIRST_MEMORY ? itemAt(this.counters, FIRST_COUNTER - track) : itemAt(this.memory, FIRST_MEMORY - track)
    ).track;
  }

  private strip(track: TrackId): Promise<BusyStrip> {
    const { trace } = this.loaded;
    const [strips, id] = [stripsOf(trace), FIRST_STRIP - track];
    strips[id] ??= wholeWork(trace, itemAt(devicesOf(trace), id)).then((work) =>
      new BusyStrip(trace, work).build(new Job()),
    );
    return strips[id];
  }
}
