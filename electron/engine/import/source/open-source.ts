import { open } from 'node:fs/promises';
import type { ByteSource } from './byte-source.ts';
import { FileSource } from './file.ts';
import { GzipSource } from './gzip.ts';

/** Opens a file, a pipe or "-" for standard input, and inflates it if its content is gzip. */
export async function openSource(path: string): Promise<ByteSource> {
  const file = await open(path === '-' ? '/dev/stdin' : path);
  try {
    const stats = await file.stat();
    const source = stats.isFile()
      ? new FileSource(file, stats)
      : await (await import('./pipe.ts')).PipeSource.open(file);
    const magic = Buffer.alloc(2);
    await source.readerAt(0).read(magic);
    return magic.readUInt16BE() === 0x1f8b ? new GzipSource(source) : source;
  } catch (error) {
    await file.close();
    throw error;
  }
}
