import { lastWhere } from '../../model/bisect.ts';
import { remember } from '../remember.ts';
import type { Wire } from '../wire.ts';

const UNITS = ['', 'ns', '', 'bytes'];

const BUILT_IN_COUNTERS = ['', 'Thread time', 'Thread instructions'];

/** A TrackDescriptor. */
export interface Descriptor {
  uuid: bigint;
  session: number;
  parentUuid?: bigint;
  name?: string;
  /** Its place among its siblings. */
  rank?: number;
  process?: { pid: string; name: string };
  thread?: { pid: string; tid: string; name: string };
  counter?: { name: string; unit: string; multiplier: number; isIncremental: boolean };
}

/** The tracks of a file. Sessions that were joined into one file may use the same uuids for different tracks. */
export class Descriptors {
  private readonly byUuid = new Map<bigint, Descriptor[]>();

  /** The SDK describes a track again with less than it did before, so a repeat only adds. */
  add(wire: Wire, at: number, session: number): void {
    const descriptor = readDescriptor(wire, at, session);
    const known = remember(this.byUuid, descriptor.uuid, () => []);
    const last = known.at(-1);
    if (last?.session !== session) {
      known.push(descriptor);
      return;
    }
    if (descriptor.process) descriptor.process.name ||= last.process?.name ?? '';
    if (descriptor.thread) descriptor.thread.name ||= last.thread?.name ?? '';
    Object.assign(last, descriptor);
  }

  get(uuid: bigint, session: number): Descriptor | undefined {
    const known = this.byUuid.get(uuid) ?? [];
    return lastWhere(known, (one) => one.session <= session) ?? known[0];
  }

  *processes(): Generator<Descriptor> {
    for (const known of this.byUuid.values()) yield* known.filter(({ process }) => process);
  }
}

export function readDescriptor(wire: Wire, at: number, session: number): Descriptor {
  const descriptor: Descriptor = { uuid: 0n, session };
  for (let end = wire.enter(at), field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) descriptor.uuid = wire.readUint64();
    else if (field === 2 || field === 10 || field === 13) descriptor.name = wire.readString();
    else if (field === 3) descriptor.process = readProcess(wire, wire.enterWithin(end));
    else if (field === 4) descriptor.thread = readThread(wire, wire.enterWithin(end));
    else if (field === 5) descriptor.parentUuid = wire.readUint64();
    else if (field === 12) descriptor.rank = wire.readVarint(true);
    else if (field === 8) descriptor.counter = readCounter(wire, wire.enterWithin(end));
  }
  return descriptor;
}

function readProcess(wire: Wire, end: number): Descriptor['process'] {
  let [pid, name, program] = ['0', '', ''];
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) pid = String(wire.readInt64());
    else if (field === 2) program ||= wire.readString();
    else if (field === 6) name = wire.readString();
  }
  return { pid, name: name || program };
}

function readThread(wire: Wire, end: number): Descriptor['thread'] {
  const thread = { pid: '0', tid: '0', name: '' };
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) thread.pid = String(wire.readInt64());
    else if (field === 2) thread.tid = String(wire.readInt64());
    else if (field === 5) thread.name = wire.readString();
  }
  return thread;
}

function readCounter(wire: Wire, end: number): Descriptor['counter'] {
  const counter = { name: '', unit: '', multiplier: 1, isIncremental: false };
  for (let field = wire.next(end); field; field = wire.next(end)) {
    if (field === 1) counter.name = BUILT_IN_COUNTERS[wire.readVarint()] ?? '';
    else if (field === 3) counter.unit ||= UNITS[wire.readVarint()] ?? '';
    else if (field === 4) counter.multiplier = wire.readVarint(true) || 1;
    else if (field === 5) counter.isIncremental = wire.readBoolean();
    else if (field === 6) counter.unit = wire.readString();
  }
  return counter;
}
