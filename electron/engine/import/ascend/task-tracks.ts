import { RowList } from '../../model/row-list.ts';
import { Batches, type Flip } from './batches.ts';
import { type Capture, PAYLOAD } from './capture.ts';
import { inTimeOrder } from './clock.ts';
import { isV6, recomputesBatches } from './metadata.ts';
import { Level } from './names.ts';
import { Header, type Records } from './records.ts';

const MAINTENANCE = 6;
const FLIP = 98;
const DPU = 1;

/** The offsets that task tracks and DPU tracks share. */
export const Track = { device: PAYLOAD, stream: PAYLOAD + 2, task: PAYLOAD + 4, type: PAYLOAD + 8 } as const;

export const deviceIndexOf = (records: Records, row: number): number => records.u16(row, Track.device) & 0xfff;

const dpuKey = (records: Records, row: number) =>
  records.u16(row, Track.device) * 2 ** 32 + records.u32(row, Track.task);

/** The runtime's record of each task that it submitted. A track is known by its row. */
export class TaskTracks {
  /** Those of NPUs in time order, without flips and maintenance. */
  readonly rows: Int32Array;
  private readonly records: Records;
  private readonly dpuTracks = new Map<number, number>();
  private readonly batches?: Batches;
  private readonly hasWideIds: boolean;

  constructor(private readonly capture: Capture) {
    const records = capture.host.taskTrack;
    this.records = records;
    this.hasWideIds = isV6(capture.metadata);
    const streamKey = (row: number) => records.u32(row, Track.device);
    const rows = new RowList();
    const flips: Flip[] = [];
    for (let row = 0; row < records.count; row++) {
      const type = records.u32(row, Track.type);
      if (records.u16(row, Track.device) >> 12 === DPU) this.dpuTracks.set(dpuKey(records, row), row);
      else if (type === FLIP)
        flips.push({
          stream: streamKey(row),
          ticks: this.ticks(row),
          task: this.task(row),
          number: this.highHalf(row),
        });
      else if (type !== MAINTENANCE) rows.push(row);
    }
    this.rows = inTimeOrder(rows.take(), (row) => this.ticks(row));
    if (!recomputesBatches(capture.metadata)) return;
    this.batches = new Batches(flips, records.count, (row) => this.task(row));
    for (const row of this.rows) this.batches.add(row, streamKey(row), this.ticks(row));
  }

  ticks(track: number): number {
    return this.records.ticks(track, Header.time, this.capture.clock);
  }

  device(track: number): number {
    return deviceIndexOf(this.records, track);
  }

  stream(track: number): number {
    return this.records.u16(track, Track.stream);
  }

  task(track: number): number {
    return this.hasWideIds ? this.records.u32(track, Track.task) : this.records.u16(track, Track.task);
  }

  batch(track: number): number {
    return this.hasWideIds ? 0 : (this.batches?.of(track) ?? this.highHalf(track));
  }

  typeName(track: number): string {
    return this.capture.names.type(Level.runtime, this.records.u32(track, Track.type));
  }

  /** A hash, or 0 for a task that is no kernel. */
  kernel(track: number): bigint {
    return this.records.u64(track, PAYLOAD + 16);
  }

  /** For a row of the DPU tracks. */
  dpuKernelName(row: number): string | undefined {
    const track = this.dpuTracks.get(dpuKey(this.capture.host.dpuTrack, row));
    return track === undefined ? undefined : this.capture.names.hash(this.kernel(track));
  }

  private highHalf(track: number): number {
    return this.records.u16(track, Track.task + 2);
  }
}
