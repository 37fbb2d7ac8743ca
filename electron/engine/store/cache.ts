// The cache is a folder of segments, one for each source. It only ever saves time, so whatever goes wrong is a miss.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, openSync, renameSync, rmSync, type Stats, utimesSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Input } from '../import/format.ts';
import { type CachedFile, cacheFolder, cacheLimit, listCache } from './cache-folder.ts';
import type { Manifest, Segment } from './manifest.ts';
import { openSegment } from './segment-file.ts';
import { freeBytes, ShelfFile } from './shelf.ts';

/** A hash of the engine's sources, which the bundler fills in. A segment lasts only as long as the build that made it. */
const BUILD = process.env.WARPLINE_BUILD;

/** A partial file that has not grown for this long was left by a process that was killed. */
const ABANDONED_AFTER_MS = 60_000;

export interface CacheEntry {
  /** All that a source's segment depends on. */
  key: string;
  /** Its name starts with a hash of the source's path, and goes on with a hash of the key. */
  path: string;
}

/** An entry that is being written. */
export interface PartialEntry {
  file: ShelfFile;
  path: string;
}

export const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 32);

/** Whether two files of the cache are of one path, but of different states of that path. */
export function isOtherState(path: string, other: string): boolean {
  const [[stem, key], [otherStem, otherKey]] = [basename(path).split('.'), basename(other).split('.')];
  return stem === otherStem && key !== otherKey;
}

/** The cache as one load sees it. */
export class Cache {
  protected readonly fileMode: number = 0o600;
  /** Those of this load, which must not make room for each other. */
  protected readonly inUse = new Set<string>();
  private files: CachedFile[] | undefined;
  /** A load never takes more than half of what was free on the disk. */
  private reservedBytes: number | undefined;
  /** Set once an entry has found no room. */
  isFull = false;

  constructor(protected readonly folder = cacheFolder()) {}

  /** Nothing for a pipe. `rank` is what the input's name tells. */
  async entryFor(input: Input, rank: number | undefined): Promise<CacheEntry | undefined> {
    if (input.path === '-' || input.files.some(({ bytes }) => !bytes.stats)) return undefined;
    const describe = (path: string, stats?: Stats) => this.describe(resolve(path), stats);
    const files = input.files.map(({ path, bytes }) => describe(path, bytes.stats));
    for (const path of await input.companions()) files.push(describe(path, await stat(path).catch(() => undefined)));
    const key = JSON.stringify([BUILD, input.format.name, rank, files]);
    const path = `${this.stemOf(resolve(input.path))}.${hashOf(key)}.segment`;
    this.inUse.add(path);
    return { key, path };
  }

  supplementOf(segment: CacheEntry, name: string): CacheEntry {
    const path = segment.path.replace(/segment$/, `${hashOf(name)}.segment`);
    this.inUse.add(path);
    return { key: `${segment.key} ${name}`, path };
  }

  read<Content = Manifest>({ path, key }: CacheEntry): Segment<Content> | undefined {
    const segment = openSegment<Content>(path, key);
    if (segment) this.markUsed(path);
    return segment;
  }

  begin(entry: CacheEntry): PartialEntry {
    this.prepare(entry);
    this.reservedBytes ??= freeBytes(this.folder) / 2;
    const path = entry.path.replace(/segment$/, `${randomUUID()}.partial`);
    this.inUse.add(path);
    return { file: new ShelfFile(openSync(path, 'wx+', this.fileMode), this.folder, this.reservedBytes), path };
  }

  /** Gives a whole segment its name, unless another process has been quicker. False if it cannot be kept. */
  publish(entry: CacheEntry, { file, path }: PartialEntry): boolean {
    try {
      this.isFull ||= !this.makeRoom(entry, file.bytes);
      if (this.isFull) return false;
      linkSync(path, entry.path);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // Some file systems have no links.
      if (code === 'EPERM' || code === 'ENOTSUP') renameSync(path, entry.path);
      else if (!existsSync(entry.path)) return false;
    }
    this.files?.unshift({ path: entry.path, bytes: file.bytes, usedAtMs: Date.now() });
    return true;
  }

  /** What tells one state of a source's file from another. */
  protected describe(path: string, stats?: Stats): unknown[] {
    return [path, stats?.size, stats?.mtimeMs, stats?.ctimeMs, stats?.ino];
  }

  /** The start of the paths of all entries of a source. */
  protected stemOf(path: string): string {
    return join(this.folder, hashOf(path));
  }

  protected markUsed(path: string): void {
    try {
      utimesSync(path, new Date(), new Date());
    } catch {
      // A cache that cannot be written is still of use.
    }
  }

  protected prepare(_: CacheEntry): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  /** Drops what is outdated, and then the entries that were used longest ago. */
  protected makeRoom(entry: CacheEntry, bytes: number): boolean {
    const files =
      this.files ?? listCache(this.folder).filter(({ path }) => !path.endsWith('.partial') || !this.inUse.has(path));
    const isOwn = ({ path }: CachedFile) => this.inUse.has(path);
    const isOutdated = ({ path, usedAtMs }: CachedFile) =>
      path.endsWith('.partial')
        ? Date.now() - usedAtMs > ABANDONED_AFTER_MS
        : path.endsWith('.trace') || isOtherState(path, entry.path);
    let leftBytes = files.reduce((left, file) => left - (isOwn(file) ? file.bytes : 0), cacheLimit() - bytes);
    const fits = leftBytes >= 0;
    this.files = files.filter((file) => {
      if (isOwn(file)) return true;
      if (!isOutdated(file)) leftBytes -= file.bytes;
      const isKept = !isOutdated(file) && (!fits || leftBytes >= 0 || file.path.endsWith('.partial'));
      if (!isKept) rmSync(file.path, { force: true });
      return isKept;
    });
    return fits;
  }
}
