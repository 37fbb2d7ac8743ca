import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';
import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import { TraceError } from '../../model/trace-error.ts';
import { type ByteReader, type ByteSource, inTurn } from '../source/byte-source.ts';
import { FileSource } from '../source/file.ts';
import { GzipSource } from '../source/gzip.ts';
import { chunksOf, type Link, type Member, partOf, symbolicLink } from './member.ts';

const [STORED, DEFLATED] = [0, 8];
const [ENCRYPTED, SIZES_FOLLOW, UTF8_NAME] = [1, 8, 0x800];
const MAX_LINK_BYTES = 4096;
const GZIP_HEADER = Buffer.from('1f8b0800000000000003', 'hex');

type Entry = Pick<
  yauzl.Entry,
  'compressionMethod' | 'generalPurposeBitFlag' | 'crc32' | 'compressedSize' | 'uncompressedSize'
>;

/** A reader that goes through all of a stored member reports a wrong checksum as that of a deflated member does. */
function checked(member: ByteSource, entry: Entry): ByteSource {
  const readerAt = (start: number): ByteReader => {
    const reader = member.readerAt(start);
    if (start) return reader;
    let [sum, length] = [0, 0];
    return {
      ...reader,
      read: inTurn(async (target) => {
        const count = await reader.read(target);
        if (count) sum = crc32(target.subarray(0, count), sum);
        length += count;
        return count;
      }),
      defect: () => (length === entry.compressedSize && sum !== entry.crc32 ? 'gzip-damaged' : reader.defect()),
    };
  };
  return { ...member, readerAt };
}

/** With gzip's header and trailer around it, a deflated member gets that reader's checksum and seeking. */
function memberOf(archive: ByteSource, name: string, from: number, entry: Entry): Member {
  const { compressionMethod: method, compressedSize: packed, uncompressedSize: size } = entry;
  const open = () => {
    if (entry.generalPurposeBitFlag & ENCRYPTED || (method !== STORED && method !== DEFLATED))
      throw new TraceError(
        'it is encrypted, or packed by another method than deflate; unpack the archive with "unzip"',
      );
    if (method === STORED) return checked(partOf(archive, from, packed), entry);
    const trailer = Buffer.from(Uint32Array.of(entry.crc32, size).buffer);
    // A member may be larger than it says. The one more byte leads a reader on to the checksum.
    return partOf(new GzipSource(partOf(archive, from, packed, GZIP_HEADER, trailer)), 0, size + 1);
  };
  return { name, size, open };
}

/** It throws where the archive is cut off or damaged. */
export async function* zipMembers(archive: ByteSource): AsyncGenerator<Member | Link> {
  class Reader extends yauzl.RandomAccessReader {
    override _readStreamForRange(start: number, end: number) {
      return Readable.from(chunksOf(partOf(archive, start, end - start)), { objectMode: false });
    }
  }
  let size = archive instanceof FileSource ? archive.stats.size : 0;
  if (!size) for await (const { length } of chunksOf(archive)) size += length;
  const zip = await yauzl
    .fromRandomAccessReaderPromise(new Reader(), size, { decodeStrings: false, autoClose: false })
    .catch(() => undefined);
  if (!zip) return yield* membersBeforeCut(archive);
  for await (const entry of zip.eachEntry()) {
    // Info-ZIP and macOS write UTF-8 without saying so.
    const flags = entry.generalPurposeBitFlag | (isUtf8(entry.fileNameRaw) ? UTF8_NAME : 0);
    const name = yauzl.getFileNameLowLevel(flags, entry.fileNameRaw, entry.extraFields, false);
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
    const member = memberOf(archive, name, fileDataStart, entry);
    if (((entry.externalFileAttributes >>> 16) & constants.S_IFMT) === constants.S_IFLNK) {
      const target = Buffer.alloc(MAX_LINK_BYTES);
      yield symbolicLink(name, target.toString('utf8', 0, await member.open().readerAt(0).read(target)));
    } else if (!name.endsWith('/')) yield member;
  }
}

/** A download that broke off has lost the directory at its end. Each member has a header of its own too. */
async function* membersBeforeCut(archive: ByteSource): AsyncGenerator<Member> {
  for (let at = 0; ; ) {
    const [reader, header] = [archive.readerAt(at), Buffer.alloc(30)];
    if ((await reader.read(header)) < header.length || header.toString('latin1', 0, 4) !== 'PK\x03\x04') break;
    const entry = {
      generalPurposeBitFlag: header.readUInt16LE(6),
      compressionMethod: header.readUInt16LE(8),
      crc32: header.readUInt32LE(14),
      compressedSize: header.readUInt32LE(18),
      uncompressedSize: header.readUInt32LE(22),
    };
    if (entry.generalPurposeBitFlag & SIZES_FOLLOW || entry.compressedSize === 0xffffffff) break;
    const name = Buffer.alloc(header.readUInt16LE(26));
    await reader.read(name);
    const from = at + header.length + name.length + header.readUInt16LE(28);
    if (entry.uncompressedSize) yield memberOf(archive, name.toString(), from, entry);
    at = from + entry.compressedSize;
  }
  throw new Error('its directory is missing');
}
