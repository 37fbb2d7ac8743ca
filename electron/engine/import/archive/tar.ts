import { Readable } from 'node:stream';
import { extract } from 'tar-stream';
import type { ByteSource } from '../source/byte-source.ts';
import { chunksOf, type Member, partOf } from './member.ts';

/** Links and devices are left out. It throws where the archive is cut off or damaged. */
export async function* tarMembers(archive: ByteSource): AsyncGenerator<Member> {
  const [input, entries] = [Readable.from(chunksOf(archive)), extract()];
  input.on('error', (error) => entries.destroy(error)).pipe(entries);
  try {
    for await (const entry of entries) {
      const { name, size = 0, type, byteOffset } = entry.header as typeof entry.header & { byteOffset: number };
      entry.on('error', () => {});
      if (type === 'file') yield { name, size, open: () => partOf(archive, byteOffset, size) };
      entry.resume();
    }
  } finally {
    input.destroy();
  }
}
