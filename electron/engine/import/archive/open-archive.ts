// An archive opens as the folder that it holds.
import { join } from 'node:path';
import { MAX_SOURCES } from '../../model/source.ts';
import { describeError, NotATrace, TraceError } from '../../model/trace-error.ts';
import type { InputFile, Refusal } from '../format.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { assertPlausible } from '../source/swelling.ts';
import { archiveKind } from './format.ts';
import type { Link, Member } from './member.ts';
import { tarMembers } from './tar.ts';
import { zipMembers } from './zip.ts';

export interface Archive {
  /** By the archive's path and their own. */
  members: Map<string, Member>;
  /** Its links, and the archive itself if the list ends early. */
  refusals: Refusal[];
  /** The archive is closed once this has been called, and each member that was opened has been closed. */
  release(): Promise<void>;
}

export async function openArchive(file: InputFile): Promise<Archive> {
  const { path, bytes } = file;
  let [users, unpackedBytes] = [1, 0];
  const release = async () => {
    if (!--users) await bytes.close();
  };
  const held = (source: ByteSource): ByteSource => {
    let closed: Promise<void> | undefined;
    users++;
    return { ...source, close: () => (closed ??= release()) };
  };
  const archive: Archive = { members: new Map(), refusals: [], release };
  const entries: (Member | Link)[] = [];
  try {
    for await (const entry of archiveKind(file) === 'zip' ? zipMembers(bytes) : tarMembers(bytes)) {
      const { name } = entry;
      if (partsOf(name).includes('..') || /^([/\\]|\w:)/.test(name))
        throw new TraceError(`the path "${name.slice(0, 200)}" leaves the archive`);
      if (entries.push(entry) > MAX_SOURCES)
        throw new TraceError(`it holds more than the limit of ${MAX_SOURCES} files`);
      if ('size' in entry) unpackedBytes += entry.size;
      assertPlausible(unpackedBytes, bytes.stats?.size ?? Number.POSITIVE_INFINITY);
    }
  } catch (error) {
    if (error instanceof TraceError) throw error;
    archive.refusals.push({
      path,
      error: new TraceError(`the archive is cut off or damaged: ${describeError(error)}`),
    });
  }
  const visible = withoutHidden(entries);
  const names = visible.map(({ name }) => `${partsOf(name).join('/')}/`);
  for (const entry of visible) {
    const name = partsOf(entry.name).join('/');
    if ('size' in entry) {
      archive.members.set(join(path, name), { name, size: entry.size, open: () => held(entry.open()) });
      continue;
    }
    // As in a folder, a file that a link leads to counts once.
    const target = `${partsOf(entry.target).join('/')}/`;
    const isRepeat = target !== `${name}/` && names.some((other) => other.startsWith(target));
    const reason = `it is a link to ${entry.target.slice(0, 200)}`;
    const error = isRepeat
      ? new NotATrace(reason)
      : new TraceError(`${reason}, which is hidden or not in the archive; pack the files with "tar -h"`);
    archive.refusals.push({ path: join(path, name), error, isRepeat });
  }
  return archive;
}

const partsOf = (name: string) => name.split(/[/\\]+/).filter((part) => part !== '.');

/** The folders that all entries share were chosen by whoever packed them, so those may start with a dot. */
function withoutHidden<Entry extends { name: string }>(entries: Entry[]): Entry[] {
  const files = entries
    .map((entry) => ({ entry, parts: partsOf(entry.name) }))
    .filter(({ parts }) => !parts.includes('__MACOSX') && !parts.at(-1)?.startsWith('.'));
  const shared = files[0]?.parts.findIndex((part, at) => files.some(({ parts }) => parts[at] !== part)) ?? -1;
  return files
    .filter(({ parts }) => shared < 0 || !parts.slice(shared).some((part) => part.startsWith('.')))
    .map(({ entry }) => entry);
}
