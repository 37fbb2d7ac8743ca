import { Role } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import { Pairing } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import type { SliceTrack } from '../model/tracks.ts';
import type { Sorted } from './sort.ts';

/**
 * Moves each slice that repeats another's correlation id, name and times to its thread's track of duplicates.
 * The first to arrive stays, so a later batch never takes a slice out of its lane. Derived slices are no work, and the
 * parallel parts of one collective can be alike.
 */
export function dedup(trace: Trace, track: SliceTrack, changed: Sorted): void {
  const { order, owner } = track;
  if (typeof owner === 'string' || track.kind === 'duplicates' || track.kind === 'derived') return;
  const duplicates = findDuplicates(trace, changed);
  if (!duplicates.length) return;

  const aside = trace.threadTrack(owner, 'duplicates');
  for (const slice of duplicates) {
    trace.slices.track.set(slice, aside.id);
    aside.order.arrived.push(slice);
  }
  const kept = changed.rows.filter((slice) => trace.slices.track.get(slice) === track.id);
  order.sorted.replace(order.firstFrom(changed.startNs), order.firstAfter(changed.endNs), kept);
}

function findDuplicates(trace: Trace, { rows, times }: Sorted): SliceId[] {
  const { correlation } = trace.slices;
  const duplicates: SliceId[] = [];
  for (let at = nextTie(times, 1); at < rows.length; at = nextTie(times, at + 1)) {
    const first = at - 1;
    let withIds = Number(correlation.get(rows[first] ?? 0) !== NONE);
    for (; at < rows.length && times[at] === times[first]; at++)
      withIds += Number(correlation.get(rows[at] ?? 0) !== NONE);
    if (withIds > 1) addRepeats(trace, rows.subarray(first, at), duplicates);
  }
  return duplicates;
}

function nextTie(times: Float64Array, from: number): number {
  let at = from;
  while (at < times.length && times[at] !== times[at - 1]) at++;
  return at;
}

function addRepeats(trace: Trace, startingTogether: Int32Array, duplicates: SliceId[]): void {
  const { correlation, pairing, label, durNs } = trace.slices;
  // The end of a begin event can still move, so only complete records are compared.
  const candidates = startingTogether.filter(
    (slice) =>
      correlation.get(slice) !== NONE &&
      pairing.get(slice) === Pairing.Complete &&
      trace.labelOf(slice).role !== Role.Instant,
  );
  const seen = new Set<string>();
  for (const slice of candidates.sort()) {
    const key = `${correlation.get(slice)} ${label.get(slice)} ${durNs.get(slice)}`;
    if (seen.has(key)) duplicates.push(slice);
    seen.add(key);
  }
}
