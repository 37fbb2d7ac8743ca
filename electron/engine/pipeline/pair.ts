import type { Nanoseconds, SliceId } from '../../protocol/units.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { Pairing, UNFINISHED } from '../model/tables.ts';
import type { TimeOrder } from '../model/time-order.ts';
import type { Trace } from '../model/trace.ts';
import type { Channel } from '../model/tracks.ts';
import { sort } from './sort.ts';

/** How far below the innermost open slice an end looks for one with its name. */
const NAME_SEARCH_DEPTH = 256;

/**
 * Gives begin events their durations, ahead of the sort, which needs them. Events later than all before them
 * carry on from the open slices. An earlier one could change every later pair, so the channel is paired anew.
 * Returns how many events that took back.
 */
export function pair(trace: Trace, channel: Channel): number {
  const { begins, ends } = channel;
  const pairedUntilNs = Math.max(lastTime(begins), lastTime(ends));
  let nextBegin = begins.sorted.length;
  let nextEnd = ends.sorted.length;
  const restarts = Math.min(sort(begins).startNs, sort(ends).startNs) <= pairedUntilNs;
  const revisited = restarts ? nextBegin + nextEnd : 0;
  if (restarts) {
    nextBegin = 0;
    nextEnd = 0;
    channel.open.clear();
    channel.cutShort.clear();
    channel.cutShortByName.clear();
    channel.strayEnds.take();
    channel.misnamedEnds.take();
  }

  while (nextBegin < begins.sorted.length || nextEnd < ends.sorted.length) {
    if (beginComesFirst(channel, nextBegin, nextEnd)) open(trace, channel, begins.sorted.at(nextBegin++));
    else close(trace, channel, ends.sorted.at(nextEnd++));
  }
  for (const stack of restarts ? channel.open.values() : []) {
    for (const slice of stack) setEnd(trace, slice, UNFINISHED, NONE);
  }
  return revisited;
}

function lastTime(order: TimeOrder): number {
  return order.sorted.length ? order.timeAt(order.sorted.length - 1) : Number.NEGATIVE_INFINITY;
}

function beginComesFirst({ begins, ends }: Channel, begin: number, end: number): boolean {
  if (begin === begins.sorted.length || end === ends.sorted.length) return end === ends.sorted.length;
  const byFileOrder = begins.table.record.get(begins.sorted.at(begin)) - ends.table.record.get(ends.sorted.at(end));
  return (begins.timeAt(begin) - ends.timeAt(end) || byFileOrder) < 0;
}

function open(trace: Trace, channel: Channel, slice: SliceId): void {
  const { slices } = trace;
  const id = slices.asyncId.get(slice);
  const stack = channel.open.get(id) ?? [];
  if (!stack.length) channel.open.set(id, stack);
  // Async slices nest by id, where those of a thread nest by time.
  if (trace.trackOf(slice).kind === 'async') {
    const outer = stack.at(-1) ?? NONE;
    slices.parent.set(slice, outer !== NONE && slices.track.get(outer) === slices.track.get(slice) ? outer : NONE);
  }
  stack.push(slice);
}

function close(trace: Trace, channel: Channel, end: number): void {
  const id = trace.ends.asyncId.get(end);
  const endNs = trace.ends.timeNs.get(end);
  const stack = channel.open.get(id) ?? [];
  let depth = findNamed(trace, stack, end);
  if (depth === NONE) {
    if (closeCutShort(trace, channel, end)) return;
    (stack.length ? channel.misnamedEnds : channel.strayEnds).push(end);
    if (!stack.length) return;
    depth = stack.length - 1;
  }
  const slice = itemAt(stack, depth);
  setEnd(trace, slice, endNs, end);
  // On a thread, what is open inside it has most likely lost its end, and would otherwise adopt all that follows.
  while (stack.length > depth + 1 && trace.trackOf(slice).kind !== 'async') {
    const inner = stack.pop() ?? NONE;
    setEnd(trace, inner, endNs, NONE);
    channel.cutShort.add(inner);
    channel.cutShortByName.set(trace.labelOf(inner).name, inner);
  }
  stack.copyWithin(depth, depth + 1).pop();
  if (!stack.length && id) channel.open.delete(id);
}

/** An end can still come for a slice that was cut short, if the two only crossed. */
function closeCutShort(trace: Trace, { cutShort, cutShortByName }: Channel, end: number): boolean {
  const { name } = itemAt(trace.labels, trace.ends.label.get(end));
  const slice = cutShortByName.get(name);
  if (slice === undefined) return false;
  setEnd(trace, slice, trace.ends.timeNs.get(end), end);
  cutShort.delete(slice);
  cutShortByName.delete(name);
  return true;
}

/** The innermost open slice with the end's name, or with any if it has none. Its own process goes first. */
function findNamed(trace: Trace, stack: SliceId[], end: number): number {
  const { name } = itemAt(trace.labels, trace.ends.label.get(end));
  let foreign = NONE;
  for (let depth = stack.length - 1; depth >= Math.max(0, stack.length - NAME_SEARCH_DEPTH); depth--) {
    const slice = itemAt(stack, depth);
    if (name && trace.labelOf(slice).name !== name) continue;
    if (trace.trackOf(slice).process.id === trace.ends.process.get(end)) return depth;
    if (foreign === NONE) foreign = depth;
  }
  return foreign;
}

function setEnd(trace: Trace, slice: SliceId, endNs: Nanoseconds, end: number): void {
  const { slices } = trace;
  const startNs = slices.timeNs.get(slice);
  const oldNs = slices.durNs.get(slice);
  const durNs = endNs - startNs;
  slices.pairing.set(slice, end === NONE ? Pairing.Open : end + 1);
  if (durNs === oldNs) return;
  slices.durNs.set(slice, durNs);
  // A slice of this batch is not in its track yet, so it leaves nothing stale behind.
  if (slice < trace.settled.slices) trace.trackOf(slice).order.markStale(startNs, startNs + Math.max(durNs, oldNs));
}
