// The args of a snapshot's events. They are kept with the source, since a pickle can only be read from its start.
import { BEFORE_THE_CAPTURE, DEVICE_TYPES, MEMORY_KEYS, SNAPSHOT_KEYS } from '../../dialects/memory-events.ts';
import { itemAt } from '../../model/columns.ts';
import type { ArgValue } from '../args-reader.ts';
import type { Input } from '../format.ts';
import type { StoredStacks } from './stacks.ts';
import { describeStack } from './stacks.ts';

const POSITION_STEP = 8;

const FIGURES = ['address', 'bytes', 'allocated', 'reserved', 'device'] as const;

export type EventFigures = Record<(typeof FIGURES)[number], number>;

/** In place of a stack. */
export const EARLIER = -1;

/** Plain data. */
export interface SnapshotNotes extends StoredStacks {
  count: number;
  /** A row for each event. */
  figures: Float64Array;
  stackIds: Int32Array;
  /** The args that only a few events have, by event. */
  more: Map<number, Record<string, number>>;
}

export const newNotes = ({ frames, stacks }: StoredStacks, length: number): SnapshotNotes => ({
  frames,
  stacks,
  count: 0,
  figures: new Float64Array(length * FIGURES.length),
  stackIds: new Int32Array(length),
  more: new Map(),
});

/** Gives the event's position. Figures that are NaN are left out of its args. */
export function noteEvent(
  notes: SnapshotNotes,
  figures: EventFigures,
  stack: number,
  more?: Record<string, number>,
): number {
  const event = notes.count++;
  for (let at = 0; at < FIGURES.length; at++) notes.figures[event * FIGURES.length + at] = figures[itemAt(FIGURES, at)];
  notes.stackIds[event] = stack;
  if (more) notes.more.set(event, more);
  return event * POSITION_STEP;
}

/** The position of an event that has no args, such as an annotation. It comes after all that have. */
export const positionAfter = ({ stackIds }: SnapshotNotes, index: number): number =>
  (stackIds.length + index) * POSITION_STEP;

function figureOf({ figures }: SnapshotNotes, event: number, column: number, key: string): number {
  if (key === MEMORY_KEYS.deviceType) return DEVICE_TYPES.gpu;
  return column < 0 ? Number.NaN : (figures[event * FIGURES.length + column] ?? Number.NaN);
}

const columnOf = (key: string) => FIGURES.findIndex((figure) => MEMORY_KEYS[figure] === key);

export function giveArgs(input: Input, notes: SnapshotNotes): void {
  input.argsReader = () => async (position) => {
    const event = position / POSITION_STEP;
    const args = new Map<string, ArgValue>();
    if (event >= notes.count) return args;
    const own = Object.values(MEMORY_KEYS).map((key) => [key, figureOf(notes, event, columnOf(key), key)] as const);
    for (const [key, figure] of [...own, ...Object.entries(notes.more.get(event) ?? {})])
      if (!Number.isNaN(figure)) args.set(key, figure);
    const stack = itemAt(notes.stackIds, event);
    const { op, lines } = stack === EARLIER ? { op: BEFORE_THE_CAPTURE, lines: '' } : describeStack(notes, stack);
    if (op) args.set(SNAPSHOT_KEYS.op, op);
    if (lines) args.set(SNAPSHOT_KEYS.stack, lines);
    return args;
  };
  input.numbersReader = () => async (positions, keys, numbers) => {
    for (const [place, key] of keys.entries()) {
      const column = columnOf(key);
      for (let at = 0; at < positions.length; at++)
        numbers[at * keys.length + place] = figureOf(notes, (positions[at] ?? 0) / POSITION_STEP, column, key);
    }
  };
}
