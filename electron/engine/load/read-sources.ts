// From inputs to one trace: each source comes from the cache or is built, and the segments are put together.

import { existsSync } from 'node:fs';
import type { Progress } from '../../protocol/engine.ts';
import type { CacheChoice } from '../../protocol/engine-control.ts';
import type { Refusal } from '../import/find-inputs.ts';
import type { Input } from '../import/format.ts';
import { Originals } from '../import/originals.ts';
import type { Trace } from '../model/trace.ts';
import type { Cache, CacheEntry } from '../store/cache.ts';
import { cacheLimit } from '../store/cache-folder.ts';
import { Composer } from '../store/compose.ts';
import type { Segment } from '../store/manifest.ts';
import { type BatchOptions, buildDraft } from './build-draft.ts';
import { orderFor } from './build-order.ts';
import { LoadProgress } from './load-progress.ts';
import { assertFits } from './memory.ts';
import { Shelving } from './shelving.ts';
import { SourceWorker, workerCount } from './source-worker.ts';

/** A trace with fewer events loads in a moment. A smaller file cannot have that many, even gzipped, unless it repeats itself. */
const MIN_CACHED_EVENTS = 5_000_000;
const MIN_CACHED_BYTES = 8 << 20;

/** As many as the thread pool can read, inflate and scan at once. */
const INPUTS_AT_A_TIME = 4;

const SOURCES_A_MEMORY_CHECK = 64;

export interface ReadOptions extends BatchOptions {
  onProgress?(progress: Progress): void;
  /** Stops reading once it has about this many. */
  maxEvents?: number;
  /** `always` takes a trace of any size. */
  cache?: CacheChoice | 'always';
  /** For a caller that reads few args. Sets of args, which take a fifth of a load, are then made only for the cache. */
  skipsArgs?: boolean;
  /** The bundle of electron/builder/. With it, sources that go into the cache may be built in other threads. */
  builderScript?: string;
}

export interface NamedInput {
  input: Input;
  name: string;
  /** What its name tells. */
  rank?: number;
}

const takesAnySize = ({ cache }: ReadOptions) => cache === 'always' || typeof cache === 'object';

async function openCache(named: NamedInput[], { cache }: ReadOptions): Promise<Cache | undefined> {
  if (typeof cache === 'object') return new (await import('../store/job-store.ts')).JobStore(cache.store);
  const bytes = named.reduce(
    (sum, { input }) => sum + (input.format.recognisesFolder ? MIN_CACHED_BYTES : input.size),
    0,
  );
  const usesCache = cache === 'always' || (cache && bytes >= MIN_CACHED_BYTES);
  return usesCache && cacheLimit() ? new (await import('../store/cache.ts')).Cache() : undefined;
}

export class SourceReader {
  readonly failures: Refusal[] = [];
  readonly originals = new Originals();
  cachedCount = 0;
  private readonly progress: LoadProgress;
  readonly shelving: Shelving;
  private readonly composer = new Composer();
  /** They are composed in the order of their inputs, whichever is ready first. */
  private readonly ready = new Map<number, Segment>();
  private readonly shelves: Segment['shelf'][] = [];
  private isOver = false;
  private isPartlyCached = false;

  private constructor(
    private readonly named: NamedInput[],
    private readonly options: ReadOptions,
    private readonly cache: Cache | undefined,
  ) {
    this.progress = new LoadProgress(
      named.map(({ input }) => input.size),
      options.onProgress,
    );
    const isWorthCaching = () =>
      takesAnySize(options) || this.isPartlyCached || this.progress.expectedEvents >= MIN_CACHED_EVENTS;
    this.shelving = new Shelving(cache, isWorthCaching);
  }

  static async create(named: NamedInput[], options: ReadOptions): Promise<SourceReader> {
    return new SourceReader(named, options, await openCache(named, options));
  }

  /** One source that is not cached stays a draft. */
  async read(): Promise<Trace> {
    const entries: (CacheEntry | undefined)[] = [];
    for (const { input, rank } of this.named) entries.push(await this.cache?.entryFor(input, rank));
    this.isPartlyCached = entries.some((entry) => entry && existsSync(entry.path));
    const waiting = this.named.entries();
    let draft: Trace | undefined;
    const { builderScript } = this.options;
    const workers = builderScript && this.cache && this.named.length > 1 ? workerCount() : 0;
    const readInTurn = async (_: unknown, turn: number) => {
      const worker = builderScript && turn > 0 && turn <= workers ? new SourceWorker(builderScript) : undefined;
      try {
        // The first events tell whether the trace is worth caching.
        if (worker) await this.progress.hasBegun;
        for (const [id, source] of waiting) {
          if (this.isOver) return;
          draft = await this.readSource(id, source, entries[id], worker);
        }
      } catch (error) {
        this.isOver = true;
        throw error;
      } finally {
        this.progress.begin();
        await worker?.close();
      }
    };
    const results = await Promise.allSettled(
      Array.from({ length: Math.max(INPUTS_AT_A_TIME, 1 + workers) }, readInTurn),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    return draft ?? this.composer.finish();
  }

  close(): void {
    for (const pool of this.composer.pools) pool.forget();
    for (const shelf of this.shelves) shelf.close();
    this.shelving.close();
  }

  private async readSource(
    id: number,
    { input, name, rank }: NamedInput,
    entry: CacheEntry | undefined,
    worker?: SourceWorker,
  ): Promise<Trace | undefined> {
    const { cache, shelving, progress, options } = this;
    const cached = entry && cache?.read(entry);
    if (entry && cached) {
      shelving.entries.set(id, entry);
      this.cachedCount++;
      progress.note(id, Number(cached.manifest.source.eventCount), 1);
      return void this.compose(id, cached);
    }
    const onRead = (events: number, fraction: number | undefined) => {
      progress.note(id, events, fraction);
      this.isOver ||= progress.events >= (options.maxEvents ?? Number.POSITIVE_INFINITY);
      return !this.isOver;
    };
    const delegated =
      worker &&
      entry &&
      (await shelving.delegate(input, entry, ({ descriptor, folder, reservedBytes }) =>
        worker.build(orderFor(input, { name, rank, shelf: { descriptor, folder, reservedBytes } }), onRead),
      ));
    if (delegated) {
      shelving.entries.set(id, entry);
      progress.note(id, Number(delegated.manifest.source.eventCount), 1);
      return void this.compose(id, delegated);
    }
    const slot = shelving.slotFor(entry);
    const wantsArgSets = () => !options.skipsArgs || shelving.goesToCache(slot);
    try {
      const draft = await buildDraft(input, { ...options, name, rank, wantsArgSets, shelf: slot.shelf, onRead });
      if (draft.error) this.failures.push({ path: input.path, error: draft.error });
      progress.note(id, draft.trace.eventCount, 1);
      await this.originals.adopt(input);
      if (this.named.length === 1 && (draft.error || !shelving.goesToCache(slot))) return draft.trace;
      // A source that was not read to its end must not be cached.
      const segment = await shelving.seal(input, this.isOver ? { ...draft, error: true } : draft, slot);
      if (entry && segment.shelf !== slot.shelf) shelving.entries.set(id, entry);
      return void this.compose(id, segment);
    } finally {
      slot.removePartial();
    }
  }

  private compose(id: number, segment: Segment): void {
    const { composer, ready, named } = this;
    const { trace } = composer;
    this.shelves.push(segment.shelf);
    ready.set(id, segment);
    for (let next = ready.get(trace.sources.length); next; next = ready.get(trace.sources.length)) {
      ready.delete(trace.sources.length);
      composer.add(named[trace.sources.length]?.name ?? '', next);
      if (trace.sources.length % SOURCES_A_MEMORY_CHECK === 0) assertFits(trace, undefined);
    }
  }
}
