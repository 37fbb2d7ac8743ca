import { readFileSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { countOf, formatBytes } from '../../protocol/units.ts';
import { MAX_ROWS } from '../model/columns.ts';
import type { Trace } from '../model/trace.ts';
import { TooLarge } from '../model/trace-error.ts';
import { sizeVariable } from './size-variable.ts';

/** What an event takes with its indexes, and a name, lane or track with its objects on the heap. */
const EVENT_BYTES = 60;
const OBJECT_BYTES = 500;

/** Up to here, names repeat as a trace goes on. */
const FEW_OBJECTS = 100_000;

/** Kept free for a batch, and for the message. */
const RESERVE_BYTES = 96 << 20;

/** All of Electron's arrays share this. */
const CAGE_BYTES = 14 * 2 ** 30;

/** A range takes more than its share: it has surroundings, is read twice, and may be busier than the rest. */
const ADVISED_SHARE = 0.6;

interface Limit {
  name: string;
  bytes: number;
}

const least = (limits: Limit[]) => limits.reduce((a, b) => (b.bytes < a.bytes ? b : a));

/** On all that this process takes. */
export const memoryLimit = (): Limit =>
  least([
    { name: 'the machine’s memory', bytes: totalmem() },
    { name: 'the cgroup’s limit', bytes: process.constrainedMemory() || Number.POSITIVE_INFINITY },
    { name: 'WARPLINE_MEMORY_LIMIT', bytes: sizeVariable('WARPLINE_MEMORY_LIMIT') ?? Number.POSITIVE_INFINITY },
  ]);

/** What `ulimit -v` and `ulimit -d` leave. */
function roomUnderLimits(): number {
  if (process.platform !== 'linux') return Number.POSITIVE_INFINITY;
  const text = readFileSync('/proc/self/limits', 'latin1') + readFileSync('/proc/self/status', 'latin1');
  const figure = (name: string) =>
    Number(new RegExp(`^${name}\\s+(\\d+)`, 'm').exec(text)?.[1] ?? Number.POSITIVE_INFINITY);
  return Math.min(
    figure('Max address space') - 1024 * figure('VmSize:'),
    figure('Max data size') - 1024 * figure('VmData:'),
  );
}

/** How much more this process can take. Elsewhere than on Linux, free memory leaves out what the system would give up. */
function room(): Limit {
  const limit = memoryLimit();
  const usedBytes = process.memoryUsage.rss();
  const { name, bytes } = least([
    { name: `${limit.name} of ${formatBytes(limit.bytes)}`, bytes: limit.bytes - usedBytes },
    { name: 'Electron’s limit', bytes: process.versions.electron ? CAGE_BYTES - usedBytes : Number.POSITIVE_INFINITY },
    { name: 'the free memory', bytes: process.platform === 'linux' ? freemem() : Number.POSITIVE_INFINITY },
    { name: 'ulimit', bytes: roomUnderLimits() },
  ]);
  return { name, bytes: bytes - RESERVE_BYTES };
}

export const hasRoomFor = (bytes: number): boolean => bytes <= room().bytes;

/** Throws if the rest of a trace will not fit. Without the share that is read, that is only known at the last moment. */
export function assertFits(trace: Trace, fraction: number | undefined): void {
  const objects = trace.tracks.reduce(
    (sum, track) => sum + 1 + ('lanes' in track ? track.lanes.length : 0),
    trace.labels.length,
  );
  const heldObjectBytes = objects > FEW_OBJECTS ? objects * OBJECT_BYTES : 0;
  const heldBytes = trace.rowCount * EVENT_BYTES + heldObjectBytes;
  const growth = fraction ? 1 / fraction - 1 : 0;
  const heap = getHeapStatistics();
  const heapRoomBytes = 0.85 * heap.heap_size_limit - heap.used_heap_size;
  const left = room();
  const rows = Math.max(trace.slices.length, trace.flows.length, trace.samples.length);
  const { name, bytes: fittingBytes } = least([
    { name: left.name, bytes: heldBytes + left.bytes },
    {
      name: 'the heap',
      bytes: heldObjectBytes ? heldBytes * (1 + heapRoomBytes / heldObjectBytes) : Number.POSITIVE_INFINITY,
    },
    { name: 'the limit on events', bytes: (heldBytes * MAX_ROWS) / rows },
  ]);
  const neededBytes = Math.round(heldBytes * (1 + growth));
  if (fittingBytes >= neededBytes) return;
  const events = countOf(Number((trace.rowCount * (1 + growth)).toPrecision(2)), 'event');
  if (!fraction)
    throw new TooLarge(`it does not fit in memory: ${name} is used up after ${events} in ${formatBytes(heldBytes)}`);
  const percent = Math.floor((100 * ADVISED_SHARE * fittingBytes) / neededBytes);
  throw new TooLarge(
    `it will not fit in memory: about ${events} need ${formatBytes(neededBytes)}, and ${name} leaves room for ${percent < 1 ? 'under 1' : `about ${percent}`}% of them`,
  );
}
