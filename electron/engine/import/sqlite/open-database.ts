// SQLite gets the user's file only as "immutable": it then takes no lock, and writes nothing to it or beside it.
import { copyFile, mkdtemp, open, realpath, rm, stat, truncate } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ProblemLog } from '../../model/problems.ts';
import { describeError, TraceError } from '../../model/trace-error.ts';
import type { Input, InputFile } from '../format.ts';
import { exportReport, isReport } from '../nsight/report.ts';
import { FileSource } from '../source/file.ts';
import { applyLog, Database } from './database.ts';

const HEADER_BYTES = 100;
const COPY_BYTES = 4 << 20;

const sizeOf = (path: string) =>
  stat(path).then(
    (stats) => (stats.isFile() ? stats.size : 0),
    () => 0,
  );

/** It stays open until the input is closed. */
export async function openDatabase(input: Input, problems: ProblemLog): Promise<Database> {
  const { file } = input;
  const isExported = isReport(file.head);
  const { pageBytes, expectedBytes } = isExported ? { pageBytes: 1, expectedBytes: 0 } : readHeader(file.head);
  const isPlain = !isExported && file.bytes instanceof FileSource && file.path !== '-';
  const original = isPlain ? await realpath(file.path) : undefined;
  const log = original && (await sizeOf(`${original}-wal`)) ? `${original}-wal` : undefined;
  // A journal is not played back, since one can name other files for SQLite to delete.
  if (original && (await sizeOf(`${original}-journal`)))
    problems.add('interrupted', { byte: 0, excerpt: 'the journal of an unfinished write is beside the database' });

  const attach = (path: string, bytes: number) => {
    const isCut = bytes < expectedBytes || bytes % pageBytes > 0;
    if (isCut) problems.add('cut-off', { byte: 0, excerpt: `the database ends after ${bytes} bytes` });
    const database = new Database(path, bytes, (excerpt) => {
      if (!isCut) problems.add('damaged-record', { byte: 0, excerpt });
    });
    input.resources.push(database);
    return database;
  };
  const originalBytes = original ? await sizeOf(original) : 0;
  if (original && !log && originalBytes % pageBytes === 0) return attach(original, originalBytes);

  let folder: string | undefined;
  try {
    folder = await mkdtemp(join(tmpdir(), 'warpline-'));
    const path = join(folder, 'copy');
    await copyBytes(file, isExported ? `${path}.nsys-rep` : path, problems);
    if (isExported) await exportReport(`${path}.nsys-rep`, path);
    if (log) {
      await copyFile(log, `${path}-wal`);
      if (!applyLog(path)) problems.add('damaged-record', { byte: 0, excerpt: 'the -wal file cannot be applied' });
    }
    const bytes = await sizeOf(path);
    // SQLite would fill the rest of a cut page with zeros, and read those as values.
    await truncate(path, bytes - (bytes % pageBytes));
    return attach(path, bytes);
  } catch (error) {
    if (error instanceof TraceError) throw error;
    throw new TraceError(`it needs a temporary copy in ${tmpdir()}: ${describeError(error)}`);
  } finally {
    if (folder) await removeSoon(folder, input);
  }
}

function readHeader(head: Buffer): { pageBytes: number; expectedBytes: number } {
  if (head.length < HEADER_BYTES) throw new TraceError('the SQLite database is cut off in its header');
  const pageBytes = head.readUInt16BE(16) === 1 ? 1 << 16 : head.readUInt16BE(16);
  if (pageBytes < 512 || pageBytes & (pageBytes - 1)) throw new TraceError('the SQLite database has a damaged header');
  const isCountCurrent = head.readUInt32BE(24) === head.readUInt32BE(92);
  return { pageBytes, expectedBytes: isCountCurrent ? head.readUInt32BE(28) * pageBytes : 0 };
}

async function copyBytes({ bytes }: InputFile, path: string, problems: ProblemLog): Promise<void> {
  const reader = bytes.readerAt(0);
  const buffer = Buffer.allocUnsafe(COPY_BYTES);
  const copy = await open(path, 'wx');
  try {
    for (let length = await reader.read(buffer); length; length = await reader.read(buffer))
      await copy.writeFile(buffer.subarray(0, length));
  } finally {
    await copy.close();
  }
  const defect = reader.defect();
  if (defect) problems.setCount(defect, 1);
}

/** At once where an open file can be removed, so that an engine that is killed leaves nothing. */
async function removeSoon(folder: string, input: Input): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true });
  await remove().catch(() => input.resources.push({ close: remove }));
}
