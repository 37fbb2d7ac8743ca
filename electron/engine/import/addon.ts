import { loadAddon } from './load-addon.ts';

/** `bytes` needs room for `addon.padding` more after `length`, which the addon overwrites. */
export interface ByteWindow {
  bytes: Buffer;
  length: number;
  endsFile: boolean;
}

export interface ScanOptions {
  correlation: string[];
  externalId: string[];
  collective: string[];
  serials: string[][];
  /** Without it, all args stay in the file. */
  argSets?: ArgSetTable;
  labels: Lexicon;
  threads: Lexicon;
}

/** See native/addon/scanner/lexicon.h. */
export interface Lexicon {
  pairsFrom(number: number): string;
}

/** See native/addon/scanner/arg_sets.h. */
export interface ArgSetTable {
  textOf(number: number): string;
}

export interface Note {
  kind: number;
  begin: number;
  json: string;
  repairs: number;
}

/** See native/addon/scanner/scanner.h and columns.h. `words` is a JSON array of pairs of strings. */
export interface Scan {
  columns: ArrayBuffer;
  rowCount: number;
  completeCount: number;
  flowCount: number;
  anyFlags: number;
  commasBefore: number;
  commasAfter: number;
  hasOddGap: boolean;
  hasArgSets: boolean;
  args: Int32Array;
  words: string;
  /** Whether any id is one of them. */
  hasWordIds: boolean;
  /** A bit for each column of serials that is not all zeros. */
  usedSerials: number;
  notes: Note[];
  first: number;
  next: number;
  state: number;
}

/** See native/addon/json/splitter.h. */
export interface SplitKeys {
  enteredList: string;
  joinsElements?: boolean;
  shape: string[];
  numbers: [string, string, string];
}

export interface Splitter {
  /** Each piece takes `addon.pieceFields` numbers. */
  split(window: ByteWindow): { pieces: Float64Array; next: number; isDone: boolean };
}

export interface Inflater {
  /** One call at a time. After a gzip member ends, the next call expects another. */
  inflate(
    input: Uint8Array,
    output: Uint8Array,
  ): Promise<{ consumed: number; produced: number; status: 'more' | 'member-ended' | 'damaged' }>;
}

/** See native/addon/renumberer.h. */
export interface Renumberer {
  rewrite(
    events: Buffer,
    timesNs: Float64Array,
    pidOf: (json: string) => number,
    allocate: (bytes: number) => Buffer,
  ): Buffer;
  /** Gives the last id that it used. */
  finish(): number;
}

interface Addon {
  padding: number;
  maxDepth: number;
  maxRecordBytes: number;
  maxPieceBytes: number;
  pieceFields: number;
  /** Runs on the thread pool. The columns go into `spare` if they fit. */
  scan(window: ByteWindow, entryState: number, options: ScanOptions, spare: ArrayBuffer): Promise<Scan>;
  /** The same on this thread, for a few bytes that should not wait behind the pool's queue. */
  scanNow(window: ByteWindow, entryState: number, options: ScanOptions, spare: ArrayBuffer): Scan;
  /** See native/addon/scanner/record.h. */
  rewriteEvent(window: ByteWindow, begin: number): string | undefined;
  /** A JSON array with the list of each event, up to the first event that the window does not hold. */
  listArgs(window: ByteWindow, begins: Int32Array): string;
  /** Fills a row of `numbers` for each event, with a place for each key. Gives how many events the window holds. */
  readNumbers(window: ByteWindow, begins: Int32Array, keys: readonly string[], numbers: Float64Array): number;
  ArgSetTable: new () => ArgSetTable;
  Lexicon: new () => Lexicon;
  Splitter: new (keys: SplitKeys, isOneValue: boolean) => Splitter;
  Renumberer: new (linkKeys: string[], lastId: number) => Renumberer;
  Inflater: new (copyOf?: Inflater) => Inflater;
}

export const addon: Addon = loadAddon();
