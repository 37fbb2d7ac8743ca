// Every allocation and free of a source, in time order, each with the total that it leaves behind.

import { Role } from '../../../protocol/roles.ts';
import type { Nanoseconds, TimeRange } from '../../../protocol/units.ts';
import { memoryFactsOf } from '../../dialects/memory-args.ts';
import { MEMORY_EVENT, MEMORY_KEYS, memoryName } from '../../dialects/memory-events.ts';
import { append, remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { derived, labelTable } from '../../model/derived.ts';
import { RowList } from '../../model/row-list.ts';
import type { Source } from '../../model/source.ts';
import type { Trace } from '../../model/trace.ts';
import { holdsMemory, type Process } from '../../model/tracks.ts';
import { mergeSort } from '../../pipeline/sort.ts';
import { type Job, SharedResult } from '../../query/job.ts';
import { visitArgs, visitNumbers } from '../../query/slice-args.ts';
import { summarize } from '../../query/summary.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';

/** The memory of one device, or of the host, as one process uses it. */
export class Pool {
  /** Its entries in the ledger, in time order. */
  readonly entries = new RowList();
  /** What was allocated before its first entry, as far as the totals tell. */
  firstBytes = 0;
  hasReserved = false;
  /** Without addresses, as in PyTorch's traces of 2021, no free can be paired with its allocation. */
  hasAddresses = true;

  constructor(
    readonly ledger: Ledger,
    readonly name: string,
    readonly process: Process,
    /** The number of its device. Missing for the host, and for memory objects. */
    readonly device?: number,
  ) {}

  /** How many of its entries are not later than a time or, with `isBefore`, are earlier. */
  countAt(timeNs: Nanoseconds, isBefore = false): number {
    let [low, high] = [0, this.entries.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const middleNs = this.ledger.timesNs[this.entries.at(middle)] ?? 0;
      if (isBefore ? middleNs < timeNs : middleNs <= timeNs) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** After its first `count` entries. */
  allocatedAfter(count: number): number {
    return count ? itemAt(this.ledger.allocated, this.entries.at(count - 1)) : this.firstBytes;
  }

  /** After how many of its entries most is allocated, within a range of time. */
  peakIn({ startNs, endNs }: TimeRange): number {
    const [{ allocated }, entries] = [this.ledger, this.entries.view()];
    let best = this.countAt(startNs, startNs < endNs);
    for (let at = best, end = this.countAt(endNs), most = this.allocatedAfter(best); at < end; at++) {
      const bytes = allocated[entries[at] ?? 0] ?? 0;
      if (bytes > most) [best, most] = [at + 1, bytes];
    }
    return best;
  }
}

export class Ledger {
  readonly pools: Pool[] = [];
  /** An instant, or a memory object for both its entries. */
  readonly slices: Int32Array;
  readonly timesNs: Float64Array;
  /** Negative for a free. */
  readonly bytes: Float64Array;
  readonly allocated: Float64Array;
  readonly reserved: Float64Array;
  /** For an allocation, the entry that ends it, and for a free, the entry that began it. NONE if the trace lacks that. */
  readonly partners: Int32Array;
  /** For each entry, its place among those of its pool. */
  readonly places: Int32Array;

  constructor(length: number) {
    [this.slices, this.places] = [new Int32Array(length), new Int32Array(length)];
    this.partners = new Int32Array(length).fill(NONE);
    [this.timesNs, this.bytes] = [new Float64Array(length), new Float64Array(length)];
    [this.allocated, this.reserved] = [new Float64Array(length), new Float64Array(length)];
  }

  /** Entries come in time order. Without a total of its own, an entry's is the sum of the pool's entries so far. */
  enter(entry: number, pool: Pool): void {
    const [bytes, total] = [itemAt(this.bytes, entry), itemAt(this.allocated, entry)];
    const isKnown = bytes > 0 || this.partners[entry] !== NONE || !pool.hasAddresses;
    if (Number.isNaN(total)) this.allocated[entry] = pool.allocatedAfter(pool.entries.length) + (isKnown ? bytes : 0);
    else if (!pool.entries.length) pool.firstBytes = Math.max(0, total - bytes);
    pool.hasReserved ||= pool.device !== undefined && itemAt(this.reserved, entry) > 0;
    this.places[entry] = pool.entries.length;
    pool.entries.push(entry);
  }
}

const changeLabels = labelTable(({ role, name }) => Number(role === Role.Instant && name === MEMORY_EVENT.change));

export const hasAllocations = derived(
  (trace) => changeLabels(trace).includes(1) || summarize(trace).totals.memoryObjects > 0,
);

const known = derived(() => new Map<Source, SharedResult<Ledger[]>>());

/** The pools of devices come first. */
export async function poolsOf(job: Job, loaded: LoadedTrace, source: Source): Promise<Pool[]> {
  const kept = known(loaded.trace);
  if (!hasAllocations(loaded.trace)) return [];
  const result = kept.get(source) ?? new SharedResult();
  // With many ranks, all ledgers together would not fit in memory.
  if (loaded.trace.sources.length <= MAX_KEPT_SOURCES) kept.set(source, result);
  const read = async () => [await readEvents(job, loaded, source), await readObjects(job, loaded, source)];
  const ledgers = await result.get(job, read);
  const placeOf = ({ device }: Pool) => device ?? Number.MAX_SAFE_INTEGER;
  return ledgers.flatMap(({ pools }) => pools).sort((a, b) => placeOf(a) - placeOf(b));
}

export const MAX_KEPT_SOURCES = 16;

const KEYS = Object.values(MEMORY_KEYS);
const [ADDRESS, BYTES, ALLOCATED, RESERVED, DEVICE_TYPE, DEVICE] = [0, 1, 2, 3, 4, 5];

async function readEvents(job: Job, loaded: LoadedTrace, source: Source): Promise<Ledger> {
  const { trace } = loaded;
  const { slices } = trace;
  const events = await timedInstants(job, trace, source, changeLabels(trace));
  const ledger = new Ledger(events.length);
  ledger.slices.set(events);
  slices.timeNs.gather(events, ledger.timesNs);
  const [addresses, devices] = [new Float64Array(events.length), new Int32Array(events.length)];
  await visitNumbers(job, loaded, events, KEYS, (numbers, first, entry) => {
    addresses[entry] = numbers[first + ADDRESS] ?? 0;
    ledger.bytes[entry] = numbers[first + BYTES] ?? 0;
    ledger.allocated[entry] = numbers[first + ALLOCATED] ?? 0;
    ledger.reserved[entry] = numbers[first + RESERVED] || 0;
    const type = numbers[first + DEVICE_TYPE] || 0;
    devices[entry] = type && (type << 16) + ((numbers[first + DEVICE] ?? 0) & 0xffff);
  });

  const processes = new Map<Process, { pools: Map<number, Pool>; alive: Map<number, number> }>();
  const poolOf = new Array<Pool>(events.length);
  await job.forEach(inTimeOrder(ledger), (entry) => {
    if (Number.isNaN(ledger.bytes[entry])) return;
    const { process } = trace.trackOf(events[entry] ?? 0);
    const { pools, alive } =
      processes.get(process) ?? remember(processes, process, () => ({ pools: new Map(), alive: new Map() }));
    const [address = 0, device = 0, isFree] = [addresses[entry], devices[entry], itemAt(ledger.bytes, entry) <= 0];
    const earlier = Number.isNaN(address) ? undefined : alive.get(address);
    if (earlier !== undefined) ledger.partners[earlier] = entry;
    if (isFree) alive.delete(address);
    else alive.set(address, entry);
    if (isFree && earlier !== undefined) {
      ledger.partners[entry] = earlier;
      ledger.bytes[entry] ||= -itemAt(ledger.bytes, earlier);
    } else if (!ledger.bytes[entry]) return;
    poolOf[entry] =
      isFree && earlier !== undefined
        ? itemAt(poolOf, earlier)
        : (pools.get(device) ?? addPool(ledger, pools, process, device));
    itemAt(poolOf, entry).hasAddresses &&= !Number.isNaN(address);
    ledger.enter(entry, itemAt(poolOf, entry));
  });
  return ledger;
}

function addPool(ledger: Ledger, pools: Map<number, Pool>, process: Process, key: number): Pool {
  const [type, device] = [key >> 16, key & 0xffff];
  const pool = new Pool(ledger, memoryName(type, device), process, type ? device : undefined);
  ledger.pools.push(pool);
  pools.set(key, pool);
  return pool;
}

/** A source's instants with a wanted label and a time, in the order of their records. */
export async function timedInstants(job: Job, trace: Trace, source: Source, wanted: Uint8Array): Promise<Int32Array> {
  const { label, timeNs, record } = trace.slices;
  const { from, to } = trace.rowsOf(source, 'slices');
  const found = new RowList();
  await job.inSlabs(wanted.includes(1) ? to - from : 0, (first, end) => {
    for (let slice = from + first; slice < from + end; slice++)
      if (wanted[label.get(slice)] && Number.isFinite(timeNs.get(slice)) && trace.trackOf(slice).kind !== 'duplicates')
        found.push(slice);
  });
  const rows = found.view();
  return mergeSort({ rows, times: record.gather(rows, new Float64Array(rows.length)) }, (a, b) => a - b).rows;
}

/** At one time, the entry with the lower number comes first. */
const inTimeOrder = ({ timesNs }: Ledger): Int32Array =>
  mergeSort({ rows: new Int32Array(timesNs.length).map((_, entry) => entry), times: timesNs.slice() }, (a, b) => a - b)
    .rows;

/** The buffers of a recording, and the allocations of rocprofv3. What is freed at a moment makes room for what is made then. */
async function readObjects(job: Job, loaded: LoadedTrace, source: Source): Promise<Ledger> {
  const { trace } = loaded;
  const objects = Int32Array.from(
    source.tracks.flatMap((track) => (holdsMemory(track) ? [...track.order.sorted.view()] : [])),
  );
  const { length } = objects;
  const ledger = new Ledger(2 * length);
  ledger.allocated.fill(Number.NaN);
  await visitArgs(job, loaded, objects, (args, at) => {
    const [slice, { partOf, bytes, outlivesRun }] = [objects[at] ?? 0, memoryFactsOf(args)];
    const [startNs, endNs] = [trace.slices.timeNs.get(slice), trace.slices.endNs(slice)];
    if (partOf || endNs === startNs) return;
    const isFreed = !outlivesRun && Number.isFinite(endNs);
    for (const [entry, timeNs, change] of [
      [length + at, startNs, bytes],
      ...(isFreed ? [[at, endNs, -bytes]] : []),
    ] as [number, number, number][]) {
      ledger.slices[entry] = slice;
      ledger.timesNs[entry] = timeNs;
      ledger.bytes[entry] = change;
      if (isFreed) ledger.partners[entry] = (entry + length) % (2 * length);
    }
  });
  const pools = new Map<Process, Pool>();
  await job.forEach(inTimeOrder(ledger), (entry) => {
    if (!ledger.bytes[entry]) return;
    const { process } = trace.trackOf(itemAt(ledger.slices, entry));
    ledger.enter(
      entry,
      remember(pools, process, () => append(ledger.pools, () => new Pool(ledger, 'Memory objects', process))),
    );
  });
  return ledger;
}
