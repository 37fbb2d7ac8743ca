import type { Hints } from '../../protocol/work.ts';
import type { Input } from '../import/format.ts';
import { Originals } from '../import/originals.ts';
import { ReadFiles } from '../import/read-files.ts';
import { fingerprintOf, joinFingerprints } from '../import/source/fingerprint.ts';
import { itemAt } from '../model/columns.ts';
import type { Source } from '../model/source.ts';
import type { Trace } from '../model/trace.ts';
import type { Supplements } from './supplements.ts';

/** A trace with the files that its args and exports are read from. Close it when done with the trace. */
export class LoadedTrace {
  /** Whether every source came from a store. */
  isFromCache = false;
  /** What the user has told that the trace does not say. `open-trace.ts` applies it. */
  hints: Hints = {};
  /** Loads the traces in which its graphs may have been captured, one at a time. */
  captures: (() => AsyncIterable<LoadedTrace>) | undefined = undefined;
  /** How often its sources have been aligned. */
  alignments = 0;
  /** For when its sources have been aligned anew, or it has another time range. */
  readonly onMoved = new Set<() => Promise<void>>();

  /** Whatever else is to be closed with it, such as its segments. */
  readonly resources: { close(): unknown }[] = [];

  constructor(
    readonly trace: Trace,
    /** One for each source. */
    readonly inputs: Input[],
    /** The files that were looked at and not loaded. */
    private readonly skippedPaths: string[] = [],
    private readonly originals = new Originals(),
    /** Missing for a live recording. */
    readonly supplements?: Supplements,
  ) {}

  /** Runs `work` while a source's input has its readers of args and code. */
  async withOriginal<Result>(source: Source, work: (input: Input) => Promise<Result> | Result): Promise<Result> {
    const [input, done] = await this.openOriginal(source);
    try {
      const result = await work(input);
      await input.assertUnchanged();
      return result;
    } finally {
      done();
    }
  }

  /** The same for a caller that streams. It calls `done` at its end. */
  async openOriginal(source: Source): Promise<[input: Input, done: () => void]> {
    const input = itemAt(this.inputs, source.id);
    return [input, await this.originals.open(input, source)];
  }

  get paths(): string[] {
    return this.inputs.flatMap(({ files }) => files.map(({ path }) => path));
  }

  get readFiles(): ReadFiles {
    return new ReadFiles(this.inputs, this.skippedPaths);
  }

  /** Where the length of the text is not known, the count of events stands in. */
  async fingerprint(): Promise<string> {
    const prints = [];
    for (const { id, bytes, eventCount } of this.trace.sourcesInOrder) {
      const [file] = itemAt(this.inputs, id).files;
      prints.push(
        file ? await fingerprintOf(file.bytes, bytes || eventCount) : joinFingerprints([String(eventCount), '']),
      );
    }
    return joinFingerprints(prints);
  }

  async assertUnchanged(): Promise<void> {
    for (const input of this.inputs) await input.assertUnchanged();
  }

  async close(): Promise<void> {
    await Promise.all(this.inputs.map((input) => input.close()));
    this.trace.dropPages();
    for (const resource of this.resources.splice(0)) await resource.close();
  }
}
