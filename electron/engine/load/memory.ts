import { readFileSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { parseLimit } from '../../protocol/recording.ts';
import { countOf, formatBytes } from '../../protocol/units.ts';
import { MAX_ROWS } from '../model/columns.ts';
import type { Trace } from '../model/trace.ts';
import { TooLarge } from '../model/trace-error.ts';

/** What an event takes with its indexes, and a name, lane or track with its objects on the heap. */
const EVENT_BYTES = 60;
const OBJECT_BYTES = 500;

/** Up to here, names repeat as a trace goes on. */
const FEW_OBJECTS = 100_000;

/** Kept free for a batch, and for the message. */
const RESERVE_BYTES = 96 << 20;

/** All of Electron's arrays share this. */
const CAGE_BYTES = 14 * 2 ** 30;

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
function room(): number {
  const limits = [
    totalmem(),
    process.constrainedMemory() || Number.POSITIVE_INFINITY,
    parseLimit(process.env.WARPLINE_MEMORY_LIMIT ?? '') ?? Number.POSITIVE_INFINITY,
    process.versions.electron ? CAGE_BYTES : Number.POSITIVE_INFINITY,
  ];
  const free = process.platform === 'linux' ? freemem() : Number.POSITIVE_INFINITY;
  return Math.min(Math.min(...limits) - process.memoryUsage.rss(), free, roomUnderLimits()) - RESERVE_BYTES;
}

export const hasRoomFor = (bytes: number): boolean => bytes <= room();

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
  const [roomBytes, heapRoomBytes] = [room(), 0.85 * heap.heap_size_limit - heap.used_heap_size];
  const fitting = Math.min(
    (heldBytes + roomBytes) / heldBytes,
    heldObjectBytes ? 1 + heapRoomBytes / heldObjectBytes : Number.POSITIVE_INFINITY,
    MAX_ROWS / Math.max(trace.slices.length, trace.flows.length, trace.samples.length),
  );
  if (fitting >= 1 + growth) return;
  const events = countOf(Number((trace.rowCount * (1 + growth)).toPrecision(2)), 'event');
  if (!fraction)
    throw new TooLarge(`it does not fit in memory, which is full after ${events} in ${formatBytes(heldBytes)}`);
  const percent = Math.max(0, Number(((100 * fitting) / (1 + growth)).toPrecision(1)));
  throw new TooLarge(
    `it will not fit in memory: about ${events} need ${formatBytes(Math.round(heldBytes * (1 + growth)))}, and there is room for ${percent >= 100 ? 'a little less' : `about ${percent}% of that`}`,
  );
}
