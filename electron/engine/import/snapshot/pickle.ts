// Python's pickle, protocols 2 to 5, read as data. The opcodes that name or call anything are refused, so nothing can run.
// The file streams through twice: the first pass counts the uses of each memo, so that the second keeps no other.

import { formatBytes } from '../../../protocol/units.ts';
import { Int32Column } from '../../model/columns.ts';
import { assertRoomToAnalyse } from '../../model/memory-room.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { ByteSource } from '../source/byte-source.ts';

export type Dict = Map<unknown, unknown>;

/** Called when a dict has been given items. Its result takes the dict's place, unless that is undefined. */
export type Reviver = (dict: Dict) => unknown;

const CHUNK_BYTES = 4 << 20;
const MAX_VALUE_BYTES = 16 << 20;

/** A list or a dict is filled a thousand items at a time, so a sound pickle stays far below this. */
const MAX_STACK = 1 << 20;

enum Op {
  Mark = 0x28,
  EmptyTuple = 0x29,
  Stop = 0x2e,
  Pop = 0x30,
  PopMark = 0x31,
  BinBytes = 0x42,
  ShortBinBytes = 0x43,
  BinFloat = 0x47,
  BinInt = 0x4a,
  BinInt1 = 0x4b,
  BinInt2 = 0x4d,
  None = 0x4e,
  BinString = 0x54,
  ShortBinString = 0x55,
  BinUnicode = 0x58,
  EmptyList = 0x5d,
  Append = 0x61,
  Appends = 0x65,
  BinGet = 0x68,
  LongBinGet = 0x6a,
  BinPut = 0x71,
  LongBinPut = 0x72,
  SetItem = 0x73,
  Tuple = 0x74,
  SetItems = 0x75,
  EmptyDict = 0x7d,
  Proto = 0x80,
  Tuple1 = 0x85,
  Tuple2 = 0x86,
  Tuple3 = 0x87,
  True = 0x88,
  False = 0x89,
  Long1 = 0x8a,
  ShortBinUnicode = 0x8c,
  EmptySet = 0x8f,
  AddItems = 0x90,
  FrozenSet = 0x91,
  Memoize = 0x94,
  Frame = 0x95,
}

/** GLOBAL, INST, OBJ, REDUCE, BUILD, NEWOBJ, NEWOBJ_EX, STACK_GLOBAL, the extensions and the persistent ids. */
const CALLS = new Set([0x63, 0x69, 0x6f, 0x52, 0x62, 0x81, 0x92, 0x93, 0x82, 0x83, 0x84, 0x50, 0x51]);

/** The bytes that follow each opcode. A negative number is the size of a length that comes first. */
const SIZES = new Int8Array(256).fill(-128);
for (const op of Object.values(Op)) if (typeof op === 'number') SIZES[op] = 0;
for (const [size, ...ops] of [
  [1, Op.BinInt1, Op.BinGet, Op.BinPut, Op.Proto],
  [2, Op.BinInt2],
  [4, Op.BinInt, Op.LongBinGet, Op.LongBinPut],
  [8, Op.BinFloat, Op.Frame],
  [-1, Op.ShortBinBytes, Op.ShortBinString, Op.ShortBinUnicode, Op.Long1],
  [-4, Op.BinBytes, Op.BinString, Op.BinUnicode],
] as [number, ...Op[]][])
  for (const op of ops) SIZES[op] = size;

const damaged = (cause: string) => new TraceError(`the pickle is damaged: ${cause}`);

/** What a pass does with each opcode, whose data is from one place in the bytes to another. */
interface Pass {
  run(op: Op, bytes: Buffer, from: number, to: number): void;
}

/** Gives where it stopped: before an opcode that is not whole, or at -1 after the last. */
function runChunk(bytes: Buffer, pass: Pass): number {
  for (let at = 0; at < bytes.length; ) {
    const op = bytes[at] ?? 0;
    const size = SIZES[op] ?? 0;
    if (size === -128)
      throw CALLS.has(op)
        ? new TraceError(
            'the pickle names Python objects or code, which a memory snapshot does not; nothing of it was run',
          )
        : damaged(`0x${op.toString(16)} is no opcode of plain data`);
    const from = at + 1 + (size < 0 ? -size : 0);
    if (from > bytes.length) return at;
    const length = size >= 0 ? size : size === -1 ? (bytes[at + 1] ?? 0) : bytes.readUInt32LE(at + 1);
    if (length > MAX_VALUE_BYTES)
      throw new TraceError(`the pickle has a value of over ${formatBytes(MAX_VALUE_BYTES)}, the limit`);
    if (from + length > bytes.length) return at;
    if (op === Op.Stop) return -1;
    pass.run(op, bytes, from, from + length);
    at = from + length;
  }
  return bytes.length;
}

async function* runPass(source: ByteSource, pass: Pass): AsyncGenerator<number> {
  const reader = source.readerAt(0);
  let room = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let kept = 0; ; ) {
    if (kept === room.length) room = Buffer.concat([room], 2 * kept);
    const length = kept + (await reader.read(room.subarray(kept)));
    if (length === kept) throw new TraceError('the pickle is cut off, and its totals need the whole of its history');
    const stop = runChunk(room.subarray(0, length), pass);
    if (stop < 0) return;
    kept = room.copy(room, 0, stop, length);
    assertRoomToAnalyse();
    yield reader.fraction() ?? 0;
  }
}

const uint32At = (bytes: Buffer, at: number) =>
  ((bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16)) + (bytes[at + 3] ?? 0) * 0x1000000;

class UseCounter implements Pass {
  readonly uses = new Int32Column();
  private memos = 0;

  run(op: Op, bytes: Buffer, from: number): void {
    if (op === Op.Memoize || op === Op.BinPut || op === Op.LongBinPut) this.memos++;
    if (op !== Op.BinGet && op !== Op.LongBinGet) return;
    const memo = op === Op.BinGet ? (bytes[from] ?? 0) : uint32At(bytes, from);
    // Python numbers its memos from 0, and some writers from 1.
    if (memo > this.memos) throw damaged('it refers to a value that it does not have');
    this.uses.set(memo, this.uses.get(memo) + 1);
  }
}

interface Memo {
  value: unknown;
  uses: number;
}

class Machine implements Pass {
  readonly stack: unknown[] = [];
  private readonly marks: number[] = [];
  private readonly memos = new Map<number, Memo>();
  /** The memos of the dicts that are being filled, which must follow when the reviver replaces a dict. */
  private readonly openDicts = new WeakMap<Dict, Memo>();
  private memoCount = 0;

  constructor(
    private readonly uses: Int32Column,
    private readonly revive: Reviver,
  ) {}

  run(op: Op, bytes: Buffer, from: number, to: number): void {
    const { stack } = this;
    if (stack.length + this.marks.length > MAX_STACK) throw damaged('its values nest without end');
    if (op === Op.BinGet) stack.push(this.recall(bytes[from] ?? 0));
    else if (op === Op.LongBinGet) stack.push(this.recall(uint32At(bytes, from)));
    else if (op === Op.Memoize) this.remember(this.memoCount);
    else if (op === Op.BinPut || op === Op.LongBinPut) this.remember(bytes.readUIntLE(from, to - from));
    else if (op === Op.Mark) this.marks.push(stack.length);
    else if (op === Op.Append) this.append(stack.length - 1);
    else if (op === Op.Appends || op === Op.AddItems) this.append(this.mark());
    else if (op === Op.SetItem) this.setItems(stack.length - 2);
    else if (op === Op.SetItems) this.setItems(this.mark());
    else if (op === Op.Tuple || op === Op.FrozenSet) stack.push(stack.splice(this.mark()));
    else if (op >= Op.Tuple1 && op <= Op.Tuple3) stack.push(stack.splice(Op.Tuple1 - 1 - op));
    else if (op === Op.Pop) stack.pop();
    else if (op === Op.PopMark) stack.splice(this.mark());
    else if (op !== Op.Proto && op !== Op.Frame) stack.push(plainValue(op, bytes, from, to));
  }

  private mark(): number {
    const mark = this.marks.pop();
    if (mark === undefined || mark > this.stack.length) throw damaged('a list has no start');
    return mark;
  }

  private remember(number: number): void {
    const [value, uses] = [this.stack.at(-1), number <= ++this.memoCount ? this.uses.get(number) : 0];
    if (!uses) return;
    const memo = { value, uses };
    this.memos.set(number, memo);
    if (value instanceof Map) this.openDicts.set(value, memo);
  }

  private recall(number: number): unknown {
    const memo = this.memos.get(number);
    if (!memo) throw damaged('it refers to a value that it does not have');
    if (!--memo.uses) this.memos.delete(number);
    return memo.value;
  }

  private append(first: number): void {
    const { stack } = this;
    const list = stack[first - 1];
    if (!Array.isArray(list)) throw damaged('items are added to what is no list');
    for (let at = first; at < stack.length; at++) list.push(stack[at]);
    stack.length = first;
  }

  private setItems(first: number): void {
    const { stack } = this;
    const dict = stack[first - 1];
    if (!(dict instanceof Map)) throw damaged('items are added to what is no dict');
    for (let at = first; at + 1 < stack.length; at += 2) dict.set(stack[at], stack[at + 1]);
    stack.length = first;
    const revived = this.revive(dict);
    if (revived === undefined) return;
    stack[first - 1] = revived;
    const memo = this.openDicts.get(dict);
    if (memo) memo.value = revived;
  }
}

/** Tuples and sets become lists, and bytes become null. A whole number beyond 2^53 is rounded. */
function plainValue(op: Op, bytes: Buffer, from: number, to: number): unknown {
  switch (op) {
    case Op.EmptyDict:
      return new Map();
    case Op.EmptyList:
    case Op.EmptyTuple:
    case Op.EmptySet:
      return [];
    case Op.BinInt1:
    case Op.BinInt2:
      return bytes.readUIntLE(from, to - from);
    case Op.BinInt:
      return bytes.readInt32LE(from);
    case Op.Long1: {
      let number = to > from ? bytes.readInt8(to - 1) : 0;
      for (let at = to - 2; at >= from; at--) number = 256 * number + (bytes[at] ?? 0);
      return number;
    }
    case Op.BinFloat:
      return bytes.readDoubleBE(from);
    case Op.True:
    case Op.False:
      return op === Op.True;
    case Op.BinUnicode:
    case Op.ShortBinUnicode:
    case Op.BinString:
    case Op.ShortBinString:
      return bytes.toString('utf8', from, to);
    default:
      return null;
  }
}

/** How much of the time the first pass takes. */
const COUNTING_SHARE = 0.25;

/** Yields the share that is done, and returns the pickle's value. */
export async function* readPickle(source: ByteSource, revive: Reviver): AsyncGenerator<number, unknown> {
  const counter = new UseCounter();
  for await (const share of runPass(source, counter)) yield share * COUNTING_SHARE;
  const machine = new Machine(counter.uses, revive);
  for await (const share of runPass(source, machine)) yield COUNTING_SHARE + share * (1 - COUNTING_SHARE);
  return machine.stack.at(-1);
}
