import type { ProgramExit } from '../../protocol/recording.ts';
import type { Alignment } from '../../protocol/sources.ts';
import type { Nanoseconds } from '../../protocol/units.ts';
import { ArgSets } from './arg-sets.ts';
import { IdIndex } from './id-index.ts';
import { ProblemLog } from './problems.ts';
import { RowList } from './row-list.ts';
import type { TableName, Tables } from './tables.ts';
import type { Channel, Track } from './tracks.ts';

/** A record is its source's number times this, plus its position in that source. */
const SOURCE_RECORDS = 2 ** 40;
export const MAX_SOURCES = 2 ** 53 / SOURCE_RECORDS;

const MAX_REPORTED_LOSSES = 16;

export const sourceIdOf = (record: number): number => Math.floor(record / SOURCE_RECORDS);
export const positionOf = (record: number): number => record % SOURCE_RECORDS;

export interface RowRange {
  from: number;
  to: number;
}

export type ByteRange = RowRange;

/** What a sealed source has in place of a draft's tables of its own. */
export interface Sealed {
  /** Its part of each of the trace's tables. */
  rows: Record<TableName, RowRange>;
  /** What was worked out when it was sealed, by name. See `query/source-fact.ts`. */
  facts: Record<string, unknown>;
}

/** `pipeline/correlate.ts` fills each index when it is first used. */
export const newIndexes = ({ slices, flows }: Tables) => ({
  launches: new IdIndex(slices.correlation),
  deviceWork: new IdIndex(slices.correlation),
  ops: new IdIndex(slices.externalId),
  flowPoints: new IdIndex(flows.id),
});

/** What one profiler wrote of one run: a file, a set of files or a folder. Ids mean something only within it. */
export class Source {
  readonly firstRecord: number;
  /** Whether positions are offsets in one file, which a user can look up. */
  hasBytePositions = false;
  /** The length of its text, once that has been read. */
  bytes = 0;
  /** Where in its text all its events are, if they are strict JSON with one comma between each two. */
  strictEvents: ByteRange | undefined = undefined;
  eventCount = 0;
  /** The rows of the slice table that are instants. */
  instantCount = 0;
  readonly otherPhases = new Map<string, number>();
  /** The number of each scope within which flow ids mean something, by its name. */
  readonly flowScopes = new Map<string, number>();
  programExit: ProgramExit | undefined = undefined;
  /** The machine that it was recorded on, if a launcher started it. */
  host: string | undefined = undefined;
  hasFailed = false;
  /** Whether it joins several ranks, whose ids can be the same. */
  hasManyRuns = false;
  isLeftOut = false;
  /** With positions in place of records. */
  readonly problems = new ProblemLog();
  /** The profiler's own words on what it did not collect, each once. */
  readonly reportedLosses: string[] = [];
  hasLostDeviceWork = false;
  /** A sentence, if its own settings or its end explain launches without device work. */
  whyNoDeviceWork: string | undefined;
  /** What `info` shows besides the totals: by a title, then by row and column. */
  readonly counts = new Map<string, Record<string, Record<string, number>>>();
  /** What it says about its run, such as the world size. */
  readonly setUp = new Map<string, string>();
  /** Those that an export was made with. Their times are timestamps, like its events'. */
  markers: { name: string; startNs: bigint; endNs: bigint }[] = [];
  /** Plain data that its importer needs to find args again without decoding the events. See `Format.reopen`. */
  importerNotes: unknown = undefined;

  /** Its times are offsets from this second of its own clock, until they are shifted. */
  originSeconds = 0;
  /** Whether the origin has been taken from its events. An importer that finds this set keeps the origin. */
  isOriginGuessed = false;
  /** How many times of its rows are within 104 days of the origin, and the other times, without direct repeats. */
  nearTimeCount = 0;
  readonly distantTimesNs: Nanoseconds[] = [];
  /** What it says to add to its clock. */
  clockOffsetNs = 0n;
  /** Whether a time of 0 is its way to say that it does not know. */
  isZeroUntimed = false;
  /** What is added to its times as they are read, to put them on the trace's clock. */
  shiftNs: Nanoseconds = 0;
  alignment: Alignment = { method: 'clock', offsetNs: '0' };

  sealed: Sealed | undefined = undefined;
  readonly tracks: Track[] = [];
  readonly channels: Channel[] = [];
  readonly argSets = new ArgSets();
  indexes: ReturnType<typeof newIndexes>;
  /** The calls whose correlation id an earlier row has too. It grows with the index of launches. */
  readonly callsWithUsedIds = new RowList();

  constructor(
    readonly id: number,
    /** Its path, without what all sources' have in common. */
    readonly name: string,
    /** An importer of several may name it more closely. */
    public format: string,
    /** Its place among the processes of a job, if its content or its name tells. */
    public rank: number | undefined,
    tables: Tables,
  ) {
    this.firstRecord = id * SOURCE_RECORDS;
    this.indexes = newIndexes(tables);
  }

  reportLoss(message: string, isOfDeviceWork: boolean): void {
    this.hasLostDeviceWork ||= isOfDeviceWork;
    this.problems.add('reported-loss', { byte: 0, excerpt: message });
    if (this.reportedLosses.length < MAX_REPORTED_LOSSES && !this.reportedLosses.includes(message))
      this.reportedLosses.push(message);
  }

  get originNs(): bigint {
    return BigInt(this.originSeconds) * 1_000_000_000n + this.clockOffsetNs;
  }

  /** The time of its rows at which its own timestamps are 0. */
  get zeroNs(): Nanoseconds {
    return this.shiftNs - this.originSeconds * 1e9;
  }
}
