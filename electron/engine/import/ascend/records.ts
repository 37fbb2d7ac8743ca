// The fixed-size records of one kind, from all the slices that the collector cut them into.
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { ProblemKind, ProblemLog } from '../../model/problems.ts';
import { openSource } from '../source/open-source.ts';
import type { Clock } from './clock.ts';

export interface Shape {
  name: string;
  size: number;
  magic?: { at: number; value: number };
}

/** The offsets that all host records share. An API has its begin where the others have their time. */
export const Header = { level: 2, type: 4, thread: 8, extra: 12, time: 16 } as const;

export class Records {
  readonly count: number;
  private readonly view: DataView;

  constructor(
    readonly shape: Shape,
    bytes: Buffer,
    /** The rows before this one come from unaging files. */
    readonly firstAging: number,
    private readonly problems: ProblemLog,
  ) {
    this.count = bytes.length / shape.size;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  u8(row: number, at: number): number {
    return this.view.getUint8(row * this.shape.size + at);
  }

  u16(row: number, at: number): number {
    return this.view.getUint16(row * this.shape.size + at, true);
  }

  u32(row: number, at: number): number {
    return this.view.getUint32(row * this.shape.size + at, true);
  }

  u64(row: number, at: number): bigint {
    return this.view.getBigUint64(row * this.shape.size + at, true);
  }

  f64(row: number, at: number): number {
    return this.view.getFloat64(row * this.shape.size + at, true);
  }

  ticks(row: number, at: number, clock: Clock): number {
    return clock.ticksOf(this.u32(row, at + 4), this.u32(row, at));
  }

  report(kind: ProblemKind, row: number): void {
    this.problems.add(kind, { byte: row, excerpt: `${this.shape.name}, record ${row + 1}` });
  }
}

/** Files one after the other in one buffer. Each is inflated if it is gzipped. */
class Pile {
  length = 0;

  constructor(
    public bytes: Buffer,
    private readonly problems: ProblemLog,
  ) {}

  static async withRoomFor(paths: string[], problems: ProblemLog): Promise<Pile> {
    const sizes = await Promise.all(paths.map(async (path) => (await stat(path)).size));
    // The spare byte shows that the last file has ended.
    return new Pile(Buffer.allocUnsafe(sizes.reduce((sum, size) => sum + size, 1)), problems);
  }

  async append(path: string): Promise<void> {
    const source = await openSource(path);
    try {
      const reader = source.readerAt(0);
      for (;;) {
        this.length += await reader.read(this.bytes.subarray(this.length));
        if (this.length < this.bytes.length) break;
        this.bytes = Buffer.concat([this.bytes], 2 * this.length);
      }
      const defect = reader.defect();
      if (defect) this.problems.add(defect, { byte: 0, excerpt: basename(path) });
    } finally {
      await source.close();
    }
  }
}

export async function readText(paths: string[], problems: ProblemLog): Promise<string> {
  const pile = await Pile.withRoomFor(paths, problems);
  for (const path of paths) await pile.append(path);
  return pile.bytes.toString('utf8', 0, pile.length);
}

/** `paths` has the unaging files first. */
export async function readRecords(shape: Shape, paths: string[], problems: ProblemLog): Promise<Records> {
  const { size, magic } = shape;
  const pile = await Pile.withRoomFor(paths, problems);
  const hasMagic = (at: number) =>
    magic && at + size <= pile.length && pile.bytes.readUInt16LE(at + magic.at) === magic.value;
  const reportCut = (path = '') => problems.add('cut-off', { byte: 0, excerpt: basename(path) });

  let unagingBytes = 0;
  for (const [index, path] of paths.entries()) {
    const start = pile.length;
    await pile.append(path);
    // A record may go on in the next slice. If that starts with a record of its own, the last one was cut.
    const rest = start % size;
    if (rest && hasMagic(start)) {
      reportCut(paths[index - 1]);
      pile.bytes.copyWithin(start - rest, start, pile.length);
      pile.length -= rest;
    }
    if (basename(path).startsWith('unaging')) unagingBytes = pile.length;
  }
  if (pile.length % size) reportCut(paths.at(-1));

  let [kept, firstAging] = [0, 0];
  for (let at = 0; at + size <= pile.length; at += size) {
    if (magic && !hasMagic(at)) {
      problems.add('damaged-record', { byte: at, excerpt: `${shape.name}, record ${at / size + 1}` });
      continue;
    }
    if (kept < at) pile.bytes.copyWithin(kept, at, at + size);
    kept += size;
    if (at + size <= unagingBytes) firstAging = kept / size;
  }
  return new Records(shape, pile.bytes.subarray(0, kept), firstAging, problems);
}
