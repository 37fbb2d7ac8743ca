import { randomUUID } from 'node:crypto';
import { type FileHandle, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { TraceError } from '../model/trace-error.ts';

/** Has `write` fill a file, which then appears under `path` whole or not at all. It never replaces a source. */
export async function replaceFile(
  path: string,
  sourcePaths: string[],
  write: (file: FileHandle) => Promise<void>,
): Promise<void> {
  const { target, mode } = await resolveTarget(sourcePaths, path);
  const partial = join(dirname(target), `.${basename(target).slice(0, 100)}.${randomUUID().slice(0, 8)}.partial`);
  const file = await open(partial, 'wx', mode);
  try {
    await write(file).finally(() => file.close());
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
}

/** An export leaves out damaged records, so it must not replace the only copy of them. */
async function resolveTarget(sourcePaths: string[], path: string): Promise<{ target: string; mode?: number }> {
  const [existing, ...sources] = await Promise.all(
    [path, ...sourcePaths].map((file) => stat(file).catch(() => undefined)),
  );
  if (!existing) return { target: path };
  if (!existing.isFile()) throw new TraceError('it exists and is not a regular file');
  if (sources.some((source) => source?.ino === existing.ino && source.dev === existing.dev)) {
    throw new TraceError('it is the trace being exported; choose another name');
  }
  return { target: await realpath(path), mode: existing.mode };
}
