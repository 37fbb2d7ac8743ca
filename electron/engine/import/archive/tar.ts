import { Readable } from 'node:stream';
import { extract } from 'tar-stream';
import type { ByteSource } from '../source/byte-source.ts';
import { chunksOf, type Link, type Member, partOf, symbolicLink } from './member.ts';

const OPTIONS: object = { allowUnknownFormat: true };

/** Devices are left out. It throws where the archive is cut off or damaged. */
export async function* tarMembers(archive: ByteSource): AsyncGenerator<Member | Link> {
  const [input, entries] = [Readable.from(chunksOf(archive)), extract(OPTIONS)];
  input.on('error', (error) => entries.destroy(error)).pipe(entries);
  try {
    for await (const entry of entries) {
      const {
        name,
        size = 0,
        type,
        linkname,
        byteOffset,
      } = entry.header as typeof entry.header & { byteOffset: number };
      entry.on('error', () => {});
      if (type === 'file') yield { name, size, open: () => partOf(archive, byteOffset, size) };
      else if (type === 'symlink') yield symbolicLink(name, linkname ?? '');
      else if (type === 'link') yield { name, target: linkname ?? '' };
      entry.resume();
    }
  } finally {
    input.destroy();
  }
}
