import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { HeldFile } from '../../model/held-file.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { ByteSource } from './byte-source.ts';
import { FileSource } from './file.ts';
import { GzipSource } from './gzip.ts';

/** A download or a script may compress a gzipped trace again. A file can also be made to inflate to itself. */
const MAX_GZIP_LAYERS = 4;

/** Opens a file, a pipe or "-" for standard input. */
export async function openSource(path: string): Promise<ByteSource> {
  const name = path === '-' ? '/dev/stdin' : path;
  const isFile = statSync(name).isFile();
  return unpacked(
    isFile ? new FileSource(new HeldFile(resolve(name))) : await (await import('./spilled.ts')).openPipe(name),
  );
}

/** Unpacks a source for as long as its content is gzip or zstd. If that fails, the source is closed. */
export async function unpacked(source: ByteSource, layers = 0): Promise<ByteSource> {
  const magic = Buffer.alloc(4);
  try {
    await source.readerAt(0).read(magic);
    // pzstd starts with a skippable frame.
    if (!/^(1f8b|28b52ffd|5.2a4d18)/.test(magic.toString('hex'))) return source;
    if (layers === MAX_GZIP_LAYERS)
      throw new TraceError(`it is gzipped more than the limit of ${MAX_GZIP_LAYERS} times; unpack it with "gunzip"`);
  } catch (error) {
    await source.close();
    throw error;
  }
  return unpacked(
    magic[0] === 0x1f ? new GzipSource(source) : await (await import('./zstd.ts')).unzstd(source),
    layers + 1,
  );
}
