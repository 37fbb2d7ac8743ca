// Mirrors native/addon/scanner/rows.h, scanner.h and json/token.h.
import { isUtf8 } from 'node:buffer';
import type { ByteWindow, Note, Scan } from '../addon.ts';

export enum State {
  Start = 0,
  Members = 1,
  Events = 2,
  Lost = 3,
  Ended = 4,
  Unknown = 5,
  NotJson = 6,
  TooLarge = 7,
  TooDeep = 8,
}

export enum NoteKind {
  Member = 0,
  EventsBegin = 1,
  Damaged = 2,
  CutOff = 3,
  TextAfterEnd = 4,
}

export enum Flag {
  Comma = 1 << 0,
  Backslash = 1 << 1,
  Quote = 1 << 2,
  ControlCharacter = 1 << 3,
  BareWord = 1 << 4,
  BlankValue = 1 << 5,
  NonAscii = 1 << 6,
  QuotedTime = 1 << 7,
  BindsEnclosing = 1 << 8,
  FlowIn = 1 << 9,
  FlowOut = 1 << 10,
  ProcessScope = 1 << 11,
  GlobalScope = 1 << 12,
  LocalId = 1 << 13,
}

/** The flags of a record that was not valid JSON. */
export const REPAIRED = Flag.NonAscii - 1;

const ROW_FLOATS = 7;
const ROW_INTS = 14;

/** The events and notes of one window. It is valid until the next block is asked for. */
export class Block {
  readonly length: number;
  readonly notes: Note[];
  private readonly floats: Float64Array;
  private readonly ints: Int32Array;

  constructor(
    readonly scan: Scan,
    readonly window: ByteWindow,
    /** Where the window starts in the source. */
    readonly position: number,
  ) {
    this.length = scan.rowCount;
    this.notes = scan.notes;
    this.floats = new Float64Array(scan.rows, 0, scan.rowCount * ROW_FLOATS);
    this.ints = new Int32Array(scan.rows, 0, scan.rowCount * ROW_INTS);
  }

  seconds(row: number): number {
    return this.floats[row * ROW_FLOATS] ?? Number.NaN;
  }

  durNs(row: number): number {
    return this.floats[row * ROW_FLOATS + 1] ?? Number.NaN;
  }

  nanoseconds(row: number): number {
    return this.int(row, 4);
  }

  flags(row: number): number {
    return this.int(row, 5);
  }

  /** The character, or NUL if there is none. */
  phase(row: number): string {
    return String.fromCharCode(this.flags(row) >> 24);
  }

  begin(row: number): number {
    return this.int(row, 6);
  }

  end(row: number): number {
    return this.int(row, 7);
  }

  label(row: number): number {
    return this.int(row, 8);
  }

  thread(row: number): number {
    return this.int(row, 9);
  }

  id(row: number): number {
    return this.int(row, 10);
  }

  correlation(row: number): number {
    return this.int(row, 11);
  }

  externalId(row: number): number {
    return this.int(row, 12);
  }

  argCount(row: number): number {
    return this.int(row, 13);
  }

  hasInvalidUtf8(row: number): boolean {
    return (
      (this.flags(row) & Flag.NonAscii) !== 0 && !isUtf8(this.window.bytes.subarray(this.begin(row), this.end(row)))
    );
  }

  private int(row: number, field: number): number {
    return this.ints[row * ROW_INTS + field] ?? 0;
  }
}

/** The key of a top-level member, and its value as JSON. */
export function splitMember(note: Note): { key: string; json: string } {
  const quoted = /^"(?:[^"\\]|\\.)*"/.exec(note.json)?.[0] ?? '""';
  return { key: JSON.parse(quoted), json: note.json.slice(quoted.length + 1) };
}
