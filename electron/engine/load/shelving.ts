// Where the sources of one load go: into the cache, a temporary file, or memory.
import { rmSync } from 'node:fs';
import type { Input } from '../import/format.ts';
import { pageBudget } from '../model/page-budget.ts';
import type { Source } from '../model/source.ts';
import type { Cache, CacheEntry, PartialEntry } from '../store/cache.ts';
import { DraftShelf } from '../store/draft-shelf.ts';
import type { Segment } from '../store/manifest.ts';
import { finishSegment } from '../store/segment-file.ts';
import { ShelfFile } from '../store/shelf.ts';
import type { Supplements } from '../store/supplements.ts';
import type { Draft } from './build-draft.ts';
import type { Built } from './build-order.ts';
import { sealSource } from './seal-source.ts';

/** About what a row takes in a segment. */
const ROW_BYTES = 64;

const isUnchanged = (input: Input) =>
  input.assertUnchanged().then(
    () => true,
    () => false,
  );

/** One source's place. */
export class Slot {
  readonly shelf: DraftShelf;
  partial: PartialEntry | undefined;

  constructor(
    readonly entry: CacheEntry | undefined,
    openFile: (slot: Slot) => ShelfFile,
  ) {
    this.shelf = new DraftShelf(() => openFile(this));
  }

  /** Its file stays readable for as long as it is open. */
  removePartial(): void {
    if (this.partial) rmSync(this.partial.path, { force: true });
  }
}

export class Shelving implements Supplements {
  /** The sources whose segments are in the cache, by id. */
  readonly entries = new Map<number, CacheEntry>();
  private readonly files = new Set<ShelfFile>();
  private temporary: ShelfFile | undefined;
  private heldBytes = 0;

  constructor(
    private readonly cache: Cache | undefined,
    /** Asked when a source first needs a file. */
    private readonly isWorthCaching: () => boolean,
  ) {}

  get hasKeptAll(): boolean {
    return this.entries.size > 0 && !this.cache?.isFull;
  }

  slotFor(entry?: CacheEntry): Slot {
    return new Slot(entry, (slot) => this.beginEntry(slot) ?? this.temporaryFile());
  }

  goesToCache({ entry, partial, shelf }: Slot): boolean {
    return shelf.file ? partial !== undefined : Boolean(entry && !this.cache?.isFull && this.isWorthCaching());
  }

  async seal(input: Input, { trace, error }: Draft, slot: Slot): Promise<Segment> {
    const bytes = trace.rowCount * ROW_BYTES;
    const isKept = !error && this.goesToCache(slot);
    const staysInMemory = !isKept && !slot.shelf.file && this.heldBytes + bytes <= pageBudget.bytes;
    if (staysInMemory) this.heldBytes += bytes;
    const manifest = sealSource(trace, slot.shelf, staysInMemory);
    return (
      (isKept && (await isUnchanged(input)) ? this.publish(slot, manifest) : undefined) ?? {
        manifest,
        shelf: slot.shelf,
      }
    );
  }

  /** Has `build` write a source's pages into a file of the cache. Nothing if it does not, or the cache has no room. */
  async delegate(
    input: Input,
    entry: CacheEntry,
    build: (file: ShelfFile) => Promise<Built | undefined>,
  ): Promise<Segment | undefined> {
    const slot = this.slotFor(entry);
    const file = this.beginEntry(slot);
    if (!file) return undefined;
    try {
      const built = await build(file);
      if (!built || !(await isUnchanged(input))) return undefined;
      file.bytes = built.bytes;
      return this.publish(slot, built.manifest);
    } finally {
      slot.removePartial();
      if (this.files.delete(file)) file.close();
    }
  }

  read<Content>({ id }: Source, name: string): Segment<Content> | undefined {
    const entry = this.entries.get(id);
    return entry && this.cache?.read(this.cache.supplementOf(entry, name));
  }

  async make<Content>(
    { id }: Source,
    name: string,
    build: (shelf: DraftShelf) => Promise<Content>,
  ): Promise<Segment<Content>> {
    const entry = this.entries.get(id);
    const slot = this.slotFor(entry && this.cache?.supplementOf(entry, name));
    try {
      const manifest = await build(slot.shelf);
      return (this.goesToCache(slot) ? this.publish(slot, manifest) : undefined) ?? { manifest, shelf: slot.shelf };
    } catch (error) {
      if (slot.partial && this.files.delete(slot.partial.file)) slot.partial.file.close();
      throw error;
    } finally {
      slot.removePartial();
    }
  }

  close(): void {
    for (const file of this.files) file.close();
    this.files.clear();
  }

  private publish<Content>(slot: Slot, manifest: Content): Segment<Content> | undefined {
    const { cache } = this;
    // A source without a row has not needed its file yet.
    if (!slot.partial) slot.shelf.write(new Uint8Array(0));
    const { entry, partial, shelf } = slot;
    if (!cache || !entry || !partial) return undefined;
    const isWhole = !shelf.held.length && finishSegment(partial.file, entry.key, manifest);
    const segment = isWhole && cache.publish(entry, partial) ? cache.read<Content>(entry) : undefined;
    // Each entry that fails keeps a descriptor, so the rest share the temporary file.
    if (!segment) cache.isFull = true;
    else if (this.files.delete(partial.file)) partial.file.close();
    return segment;
  }

  private beginEntry(slot: Slot): ShelfFile | undefined {
    const { cache } = this;
    if (!cache || !slot.entry || !this.goesToCache(slot)) return undefined;
    try {
      slot.partial = cache.begin(slot.entry);
      this.files.add(slot.partial.file);
    } catch {
      cache.isFull = true;
    }
    return slot.partial?.file;
  }

  private temporaryFile(): ShelfFile {
    this.temporary ??= ShelfFile.temporary();
    this.files.add(this.temporary);
    return this.temporary;
  }
}
