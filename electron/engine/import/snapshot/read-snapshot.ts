// From a snapshot's history and its last state to events, as PyTorch's profiler would have written them.

import type { Nanoseconds } from '../../../protocol/units.ts';
import { MEMORY_EVENT, SNAPSHOT_KEYS } from '../../dialects/memory-events.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { SliceBits } from '../../model/slice-bits.ts';
import type { Label } from '../../model/trace.ts';
import { TraceError } from '../../model/trace-error.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Input } from '../format.ts';
import { remember } from '../remember.ts';
import type { SnapshotNotes } from './event-args.ts';
import { EARLIER, giveArgs, newNotes, noteEvent, positionAfter } from './event-args.ts';
import { Action, Entries, figureIn } from './history.ts';
import type { Dict } from './pickle.ts';
import { readPickle } from './pickle.ts';
import type { Block } from './segments.ts';
import { DeviceState, statesOf, takeDicts } from './segments.ts';

const EVENTS_A_TURN = 8192;

/** How much of the time reading the pickle takes. */
const READING_SHARE = 0.85;

export async function* readSnapshot(input: Input, builder: TraceBuilder): AsyncGenerator<number> {
  const history = new Entries();
  const reading = readPickle(input.file.bytes, history.revive);
  let read = await reading.next();
  for (; !read.done; read = await reading.next()) yield read.value * READING_SHARE;
  // torch.cuda.memory_snapshot() gives only the segments.
  const top: Dict = read.value instanceof Map ? read.value : new Map([['segments', read.value]]);
  const states = statesOf(top.get('segments'), history.stacks);
  const [lists, taken] = [top.get('device_traces'), new SliceBits()];
  const rowsByDevice = new Map<number, Int32Array>();
  for (const [device, list] of Array.isArray(lists) ? lists.entries() : []) {
    const rows = history.rowsIn(list, taken);
    if (rows.length) rowsByDevice.set(device, rows);
  }
  const devices = [...new Set([...states.keys(), ...rowsByDevice.keys()])].map((device) => {
    const [state, rows] = [states.get(device) ?? new DeviceState(), rowsByDevice.get(device) ?? new Int32Array()];
    return { device, state, rows, earlier: earlierBlocks(history, state, rows) };
  });
  if (!devices.length)
    throw new TraceError('the snapshot has no segment and no history; no memory was in use on a device');

  const room = devices.reduce((sum, { rows, earlier }) => sum + rows.length + earlier.length + 1, 0);
  const notes = newNotes(history.stacks, room);
  builder.source.importerNotes = notes;
  giveArgs(input, notes);
  const writer = new SnapshotWriter(builder, history, notes);
  for (const device of devices)
    for (const _ of writer.writeDevice(device)) yield READING_SHARE + ((1 - READING_SHARE) * notes.count) / room;
  writer.writeAnnotations(takeDicts(top.get('external_annotations')));
}

/** What was allocated before the history begins: the tensors that it only frees, and those at the end that it never made. */
function earlierBlocks({ actions, addresses, sizes }: Entries, { blocks }: DeviceState, rows: Int32Array): Block[] {
  const [alive, earlier]: [Set<number>, Block[]] = [new Set(), []];
  for (const row of rows) {
    const address = addresses.get(row);
    if (actions.get(row) === Action.Allocate) alive.add(address);
    else if (actions.get(row) === Action.Free && !alive.delete(address))
      earlier.push({ address, bytes: sizes.get(row), stack: 0 });
  }
  return [...blocks.filter(({ address }) => !alive.has(address)), ...earlier];
}

interface DeviceHistory {
  device: number;
  state: DeviceState;
  rows: Int32Array;
  earlier: Block[];
}

class SnapshotWriter {
  private readonly activities: ActivityWriter;
  /** The entries of older snapshots have no times, and each gets a microsecond. */
  private readonly isTimed: boolean;

  constructor(
    private readonly builder: TraceBuilder,
    private readonly history: Entries,
    private readonly notes: SnapshotNotes,
  ) {
    this.activities = new ActivityWriter(builder);
    this.isTimed = history.timesUs.get(0) > 0;
    if (history.length && !this.isTimed) builder.problems.add('ordered-only', { byte: 0 });
  }

  *writeDevice({ device, state, rows, earlier }: DeviceHistory): Generator<void> {
    const { builder, notes } = this;
    const { actions, addresses, sizes, stackIds, timesUs } = this.history;
    const thread = this.activities.stream(device, 0, 'Allocator');
    const labelOf = (name: string) => builder.instantLabel(MEMORY_EVENT.category, name);
    const change = labelOf(MEMORY_EVENT.change);
    const growth = (row: number) =>
      sizes.get(row) * (Number(actions.get(row) === Action.Reserve) - Number(actions.get(row) === Action.Release));
    const now = {
      device,
      allocated: 0,
      reserved: Math.max(
        0,
        rows.reduce((bytes, row) => bytes - growth(row), state.reservedBytes),
      ),
      address: 0,
      bytes: 0,
    };
    let timeUs = (this.isTimed && rows.length && timesUs.get(itemAt(rows, 0))) || 1;
    const add = (label: Label, address: number, bytes: number, stack: number, more?: Record<string, number>) => {
      [now.address, now.bytes] = [address, bytes];
      if (label === change) now.allocated += bytes;
      builder.source.eventCount++;
      const position = noteEvent(notes, now, stack, more);
      builder.addSlice(builder.trackFor(thread, label), label, this.timeOf(timeUs), 0, position, NONE, NONE);
    };
    for (const { address, bytes, stack } of earlier) add(change, address, bytes, stack || EARLIER);
    for (const [at, row] of rows.entries()) {
      const [action, address, bytes, stack] = [actions.get(row), addresses.get(row), sizes.get(row), stackIds.get(row)];
      // The history's order is the true one, even where the clock was set back.
      timeUs = this.isTimed ? Math.max(timeUs, timesUs.get(row) || 0) : timeUs + 1;
      now.reserved += growth(row);
      if (action === Action.Allocate || action === Action.Free)
        add(change, address, action === Action.Free ? -bytes : bytes, stack);
      if (action === Action.Fail)
        add(labelOf(MEMORY_EVENT.failure), Number.NaN, bytes, stack, { [SNAPSHOT_KEYS.deviceFree]: address });
      if (at % EVENTS_A_TURN === 0) yield;
    }
    const { freeBetweenBytes, largestFreeBytes } = state;
    const split = { [SNAPSHOT_KEYS.freeBetween]: freeBetweenBytes, [SNAPSHOT_KEYS.largestFree]: largestFreeBytes };
    add(labelOf(MEMORY_EVENT.segments), Number.NaN, Number.NaN, 0, split);
  }

  /** These are the program's record_function ranges. Each end closes the latest start of its name. */
  writeAnnotations(marks: Dict[]): void {
    const { builder } = this;
    const open = new Map<string, number[]>();
    for (const [index, mark] of this.isTimed ? marks.entries() : []) {
      const [name, timeUs] = [String(mark.get('name')), figureIn(mark, 'time_us')];
      const starts = remember(open, name, () => []);
      const startUs = mark.get('stage') === 'END' ? starts.pop() : void starts.push(timeUs);
      if (startUs === undefined || !(timeUs >= startUs)) continue;
      const thread = builder.thread('Program', 'Annotations');
      const label = builder.sliceLabel('user_annotation', name);
      const [startNs, endNs] = [this.timeOf(startUs), this.timeOf(timeUs)];
      this.activities.addTo(
        builder.trackFor(thread, label),
        label,
        startNs,
        endNs,
        positionAfter(this.notes, index),
        NONE,
      );
    }
  }

  private timeOf(us: number): Nanoseconds {
    return this.activities.timeAt(Math.floor(us / 1e6), 1000 * (us % 1e6));
  }
}
