import type { FramePlace } from '../../dialects/frames.ts';
import { frameName } from '../../dialects/frames.ts';
import { BYTES, type Wire } from '../wire.ts';
import { type Args, addAnnotation, addIfNamed, lookUp } from './annotations.ts';
import type { InternedStrings } from './interned.ts';
import { frameIn, readEntry } from './interned.ts';

export enum EventType {
  Unknown = 0,
  Begin = 1,
  End = 2,
  Instant = 3,
  Counter = 4,
  /** Only as a legacy event. No type on the wire is negative. */
  Complete = -1,
}

const LEGACY_PHASES: Record<string, EventType> = {
  B: EventType.Begin,
  E: EventType.End,
  X: EventType.Complete,
  I: EventType.Instant,
  i: EventType.Instant,
  R: EventType.Instant,
  b: EventType.Begin,
  S: EventType.Begin,
  e: EventType.End,
  F: EventType.End,
  n: EventType.Instant,
  T: EventType.Instant,
};

/** The lists that few events have. */
class Extras {
  readonly flowIds: bigint[] = [];
  readonly endingFlowIds: bigint[] = [];
  readonly counterUuids: bigint[] = [];
  readonly counterValues: bigint[] = [];
  readonly doubleCounterUuids: bigint[] = [];
  readonly doubleCounterValues: number[] = [];
}

/** What only the events of Chrome's older API say. */
export class Legacy {
  phase = '';
  id = '';
  isLocal = false;
  bindId: bigint | undefined = undefined;
  bindsEnclosing = false;
  /** 1 for a flow that arrives, 2 for one that leaves, and 3 for both. */
  direction = 0;
  pid: number | undefined = undefined;
  tid: number | undefined = undefined;

  get isFlow(): boolean {
    return /[stf]/.test(this.phase);
  }

  get isAsync(): boolean {
    return /[bneSTF]/.test(this.phase);
  }
}

export class TrackEvent {
  legacy: Legacy | undefined = undefined;
  type = EventType.Unknown;
  category = '';
  name = '';
  trackUuid: bigint | undefined = undefined;
  value = 0;
  durNs = 0;
  /** Older writers give the time here, on the monotonic clock. */
  legacyNs: bigint | undefined = undefined;
  args: Args | undefined = undefined;
  /** With those that were not asked for. */
  argCount = 0;
  /** Whether its name or category is a number that was never defined. */
  lacksDefinition = false;
  extras: Extras | undefined = undefined;

  /** With only the `wanted` args, if that is given. After an error, it holds what came before. */
  read(wire: Wire, at: number, interned: InternedStrings, wanted?: Set<string>): this {
    for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end)) {
      if (field === 4) this.addAnnotation(wire, wire.enterWithin(end), interned, wanted);
      else if (field === 9) this.type = wire.readVarint() || this.type;
      else if (field === 11) this.trackUuid = wire.readUint64();
      else if (field === 10) this.name = this.lookUp(interned.names, wire.readVarint());
      else if (field === 23) this.name = wire.readString();
      else if (field === 3) this.addCategoryIds(wire, end, interned);
      else if (field === 22) this.addCategory(wire.readString());
      else if (field === 30) this.value = wire.readVarint(true);
      else if (field === 44) this.value = wire.readDouble();
      else if (field === 6) this.readLegacy(wire, wire.enterWithin(end), interned);
      else if (field === 16) this.legacyNs = wire.readInt64() * 1000n;
      else if (field === 21) this.readLogMessage(wire, wire.enterWithin(end), interned);
      else if (field === 33) this.setArg('source', readEntry(wire, wire.enterWithin(end), true)[1]);
      else if (field === 34) this.setArg('source', lookUp(interned.sourceLocations, wire.readVarint()));
      else if (field === 55) this.readCallstack(wire, wire.enterWithin(end));
      else if (field === 56)
        this.setStack((interned.callstacks.get(wire.readVarint()) ?? []).map((frame) => frameIn(interned, frame)[0]));
      else this.readExtra(wire, field, end);
    }
    return this;
  }

  private addAnnotation(wire: Wire, end: number, interned: InternedStrings, wanted?: Set<string>): void {
    this.argCount++;
    this.args ??= new Map();
    if (wanted) addIfNamed(this.args, wire, end, interned, wanted);
    else addAnnotation(this.args, wire, end, interned);
  }

  private setArg(name: string, text: string): void {
    this.argCount++;
    this.args ??= new Map();
    this.args.set(name, text);
  }

  private lookUp(table: Map<number, string>, iid: number): string {
    const text = table.get(iid);
    if (text === undefined) this.lacksDefinition = true;
    return text ?? lookUp(table, iid);
  }

  private addCategoryIds(wire: Wire, outerEnd: number, interned: InternedStrings): void {
    const end = wire.type === BYTES ? wire.enterWithin(outerEnd) : wire.pos + 1;
    while (wire.pos < end) this.addCategory(this.lookUp(interned.categories, wire.readVarint()));
  }

  private addCategory(category: string): void {
    this.category = this.category ? `${this.category},${category}` : category;
  }

  private readLegacy(wire: Wire, end: number, interned: InternedStrings): void {
    const legacy = new Legacy();
    this.legacy = legacy;
    for (let field = wire.next(end); field; field = wire.next(end)) {
      if (field === 1) this.name = this.lookUp(interned.names, wire.readVarint());
      else if (field === 2) legacy.phase = String.fromCharCode(wire.readVarint());
      else if (field === 3) this.durNs = wire.readVarint(true) * 1000;
      else if (field === 6 || field === 10 || field === 11) legacy.id += `${wire.readUint64()} `;
      else if (field === 7) legacy.id += wire.readString();
      else if (field === 8) legacy.bindId = wire.readUint64();
      else if (field === 12) legacy.bindsEnclosing = wire.readBoolean();
      else if (field === 13) legacy.direction = wire.readVarint();
      else if (field === 18) legacy.pid = wire.readVarint(true);
      else if (field === 19) legacy.tid = wire.readVarint(true);
      legacy.isLocal ||= field === 10;
    }
    this.type ||= LEGACY_PHASES[legacy.phase] ?? EventType.Unknown;
  }

  private readCallstack(wire: Wire, end: number): void {
    const frames = [];
    for (let field = wire.next(end); field; field = wire.next(end)) {
      const place: FramePlace = { func: '' };
      for (let last = wire.enterWithin(end), part = wire.next(last); part; part = wire.next(last)) {
        if (part === 1) place.func = wire.readString();
        else if (part === 2) place.file = wire.readString();
        else if (part === 3) place.line = wire.readVarint();
      }
      frames.push(frameName(place));
    }
    this.setStack(frames);
  }

  private setStack(outermostFirst: string[]): void {
    this.setArg('call stack', outermostFirst.reverse().join('\n'));
  }

  private readLogMessage(wire: Wire, end: number, interned: InternedStrings): void {
    for (let field = wire.next(end); field; field = wire.next(end)) {
      if (field === 1) this.setArg('source', lookUp(interned.sourceLocations, wire.readVarint()));
      else if (field === 2) this.setArg('message', lookUp(interned.logMessages, wire.readVarint()));
    }
  }

  private readExtra(wire: Wire, field: number, end: number): void {
    this.extras ??= new Extras();
    const { extras } = this;
    if (field === 47) wire.readRepeated(extras.flowIds, end, wire.readFixedUint64);
    else if (field === 48) wire.readRepeated(extras.endingFlowIds, end, wire.readFixedUint64);
    else if (field === 36) wire.readRepeated(extras.flowIds, end, wire.readUint64);
    else if (field === 42) wire.readRepeated(extras.endingFlowIds, end, wire.readUint64);
    else if (field === 31) wire.readRepeated(extras.counterUuids, end, wire.readUint64);
    else if (field === 12) wire.readRepeated(extras.counterValues, end, wire.readInt64);
    else if (field === 45) wire.readRepeated(extras.doubleCounterUuids, end, wire.readUint64);
    else if (field === 46) wire.readRepeated(extras.doubleCounterValues, end, wire.readDouble);
  }
}
