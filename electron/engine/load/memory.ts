import { countOf, formatBytes } from '../../protocol/units.ts';
import { MAX_ROWS } from '../model/columns.ts';
import { heapRoomBytes, least, RESERVE_BYTES, room } from '../model/memory-room.ts';
import type { Trace } from '../model/trace.ts';
import { TooLarge } from '../model/trace-error.ts';

const EVENT_LIMIT = 'the limit on events';

/** What an event takes in a draft's lists, and with its columns if those cannot leave memory. */
const LISTED_BYTES = 16;
const EVENT_BYTES = 72;

/** What a name, a lane or a track takes on the heap. */
const OBJECT_BYTES = 500;

/** Up to here, names repeat as a trace goes on. */
const FEW_OBJECTS = 100_000;

/**
 * Throws if the rest of a source will not fit. Without the share that is read, that is only known at the last moment.
 * `whyNoDisk` is set once its pages can no longer be written out.
 */
export function assertFits(trace: Trace, fraction: number | undefined, whyNoDisk?: string): void {
  const objects = trace.tracks.reduce(
    (sum, track) => sum + 1 + ('lanes' in track ? track.lanes.length : 0),
    trace.labels.length,
  );
  const heldObjectBytes = objects > FEW_OBJECTS ? objects * OBJECT_BYTES : 0;
  const heldBytes =
    (trace.sources[0]?.sealed ? 0 : trace.rowCount) * (whyNoDisk ? EVENT_BYTES : LISTED_BYTES) + heldObjectBytes;
  const growth = fraction ? 1 / fraction - 1 : 0;
  const left = room();
  const rows = Math.max(trace.slices.length, trace.flows.length, trace.samples.length);
  // Lists grow evenly, and need less in reserve than columns and objects do.
  const { name, bytes: fittingBytes } = least([
    { name: left.name, bytes: heldBytes + left.bytes + (whyNoDisk || heldObjectBytes ? 0 : RESERVE_BYTES / 2) },
    {
      name: 'the heap',
      bytes: heldObjectBytes ? heldBytes * (1 + heapRoomBytes() / heldObjectBytes) : Number.POSITIVE_INFINITY,
    },
    { name: EVENT_LIMIT, bytes: (heldBytes * MAX_ROWS) / rows },
  ]);
  const neededBytes = Math.round(heldBytes * (1 + growth));
  if (fittingBytes >= neededBytes) return;
  const events = countOf(Number((trace.rowCount * (1 + growth)).toPrecision(2)), 'event');
  const noDisk = whyNoDisk
    ? `, and no more of it can be written to disk: ${whyNoDisk}`
    : `; ${name === EVENT_LIMIT ? '' : 'open it where there is more memory, or '}profile fewer steps`;
  throw new TooLarge(
    fraction
      ? `it will not fit in memory: about ${events} need ${formatBytes(neededBytes)}, and ${name} leaves ${formatBytes(Math.max(0, fittingBytes))}${noDisk}`
      : `it does not fit in memory: ${name} is used up after ${events} in ${formatBytes(heldBytes)}${noDisk}`,
  );
}
