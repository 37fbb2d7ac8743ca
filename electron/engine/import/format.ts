import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { itemAt } from '../model/columns.ts';
import type { ArgsReader, NumbersReader } from './args-reader.ts';
import type { TraceBuilder } from './builder.ts';
import type { ByteSource } from './source/byte-source.ts';

export interface InputFile {
  path: string;
  /** Inflated, if it is gzipped. */
  bytes: ByteSource;
  /** Its first 16 KiB. */
  head: Buffer;
}

/** A file that is not read, and why. */
export interface Refusal {
  path: string;
  error: unknown;
  /** It is a trace, whose work another file has too. */
  isRepeat?: boolean;
}

/** The sources and binaries of kernels, by the number in a kernel's arg "code". */
export interface CodeReader {
  partsOf(id: number): { part: string; bytes: number }[] | undefined;
  read(id: number, part: string): Promise<Buffer>;
}

/** What is read as one source. It stays open, since exports and the args that are in no set are read from it. */
export class Input {
  /** The importer sets these as it reads. `originals.ts` gets them back after a `release`, or for a stored source. */
  argsReader?: (upcomingPositions?: Float64Array) => ArgsReader;
  /** For a format that can read a few numbers of many events far faster than all their args. */
  numbersReader?: () => NumbersReader;
  code?: CodeReader;
  /** Whatever else the importer has opened. */
  readonly resources: { close(): unknown }[] = [];

  constructor(
    readonly format: Format,
    /** That of its first file, or its folder. */
    readonly path: string,
    readonly files: InputFile[],
  ) {}

  get file(): InputFile {
    return itemAt(this.files, 0);
  }

  /** Of its files on disk. 0 for a pipe or a folder. */
  get size(): number {
    return this.files.reduce((sum, { bytes }) => sum + (bytes.stats?.size ?? 0), 0);
  }

  async assertUnchanged(): Promise<void> {
    for (const { bytes } of this.files) await bytes.assertUnchanged();
  }

  /** The paths of other files that belong to it, such as a database's -wal file. They need not exist. */
  async companions(): Promise<string[]> {
    if (!this.format.recognisesFolder) return (await this.format.companionsOf?.(this)) ?? [];
    return (await readdir(this.path, { recursive: true })).sort().map((name) => join(this.path, name));
  }

  /** Frees all that the importer has left behind. */
  async release(): Promise<void> {
    this.argsReader = this.numbersReader = this.code = undefined;
    for (const { bytes } of this.files) bytes.trim?.();
    await Promise.all(this.resources.splice(0).map((open) => open.close()));
  }

  async close(): Promise<void> {
    await this.release();
    await Promise.all(this.files.map(({ bytes }) => bytes.close()));
  }
}

/** A kind of file or folder that can be opened. Its heavy parts are imported only in `read`. */
export interface Format {
  name: string;
  /** By content. For a relative that cannot be read, it throws a NotATrace that says what it is. */
  recognises?(file: InputFile): boolean;
  /** Given the names in it. */
  recognisesFolder?(path: string, names: string[]): boolean;
  /** Files with the same key are one source. Those with none join the first set of their folder that lacks their place. */
  setOf?(file: InputFile): string | undefined;
  /** The file with the lowest comes first in its set, and gives the set its path. */
  placeInSet?(file: InputFile): number;
  /** Other files that `read` looks at. */
  companionsOf?(input: Input): Promise<string[]>;
  /**
   * Gives the input its readers of args and code, as `read` does, without decoding events. `notes` is what `read` left
   * in the source's `importerNotes`.
   */
  reopen(input: Input, notes?: unknown): Promise<void>;
  /** Whether its inputs have a `code`. */
  holdsCode?: boolean;
  /** For a format whose events an export can copy: their text, as Chrome JSON. It is read at an even rate. */
  eventText?(input: Input): Promise<ByteSource>;
  /**
   * Decodes into the builder and counts the source's events. It yields every few thousand events, with the share that
   * is read. What is damaged is a problem, and it throws a TraceError only if it can read nothing.
   */
  read(input: Input, builder: TraceBuilder, options: { chunkBytes?: number }): AsyncGenerator<number | undefined>;
}
