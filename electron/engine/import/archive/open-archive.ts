// An archive opens as the folder that it holds.
import { join } from 'node:path';
import { MAX_SOURCES } from '../../model/source.ts';
import { describeError, TraceError } from '../../model/trace-error.ts';
import type { InputFile } from '../format.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { assertPlausible } from '../source/swelling.ts';
import { archiveKind } from './format.ts';
import { tarMembers } from './tar.ts';
import { zipMembers } from './zip.ts';

export interface Archive {
  /** By the archive's path and their own. */
  members: Map<string, () => ByteSource>;
  /** Why the list ends early. */
  damage?: TraceError;
  /** The archive is closed once this has been called, and each member that was opened has been closed. */
  release(): Promise<void>;
}

export async function openArchive(file: InputFile): Promise<Archive> {
  const { path, bytes } = file;
  let [users, count, unpackedBytes] = [1, 0, 0];
  const release = async () => {
    if (!--users) await bytes.close();
  };
  const held = (source: ByteSource): ByteSource => {
    let closed: Promise<void> | undefined;
    users++;
    return { ...source, close: () => (closed ??= release()) };
  };
  const archive: Archive = { members: new Map(), release };
  try {
    for await (const { name, size, open } of archiveKind(file) === 'zip' ? zipMembers(bytes) : tarMembers(bytes)) {
      const parts = name.split(/[/\\]/).filter((part) => part !== '.');
      if (parts.includes('..') || /^([/\\]|\w:)/.test(name))
        throw new TraceError(`the path "${name.slice(0, 200)}" leaves the archive`);
      if (++count > MAX_SOURCES) throw new TraceError(`it holds more than the limit of ${MAX_SOURCES} files`);
      unpackedBytes += size;
      assertPlausible(unpackedBytes, bytes.stats?.size ?? Number.POSITIVE_INFINITY);
      if (!parts.some((part) => part.startsWith('.') || part === '__MACOSX'))
        archive.members.set(join(path, ...parts), () => held(open()));
    }
  } catch (error) {
    if (error instanceof TraceError) throw error;
    archive.damage = new TraceError(`the archive is cut off or damaged: ${describeError(error)}`);
  }
  return archive;
}
