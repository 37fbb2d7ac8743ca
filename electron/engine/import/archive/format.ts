import type { InputFile } from '../format.ts';

const OFFICE = /^(\[Content_Types\]\.xml|_rels\/|xl\/|docProps\/|mimetype)/;

const TAR_BLOCK_BYTES = 512;

/** The oldest tar format has no mark. Its header holds the sum of its bytes, in which that field counts as spaces. */
function hasTarChecksum(head: Buffer): boolean {
  const [, digits] = /^ *([0-7]+)[\0 ]+$/.exec(head.toString('latin1', 148, 156)) ?? [];
  if (!digits || head.length < TAR_BLOCK_BYTES) return false;
  const header = Buffer.from(head.subarray(0, TAR_BLOCK_BYTES)).fill(' ', 148, 156);
  return header.reduce((sum, byte) => sum + byte, 0) === Number.parseInt(digits, 8);
}

export function archiveKind({ head }: InputFile): 'zip' | 'tar' | undefined {
  if (/^ustar( {2})?\0/.test(head.toString('latin1', 257, 265)) || hasTarChecksum(head)) return 'tar';
  return /^504b(0304|0506)/.test(head.toString('hex', 0, 4)) && !OFFICE.test(head.toString('latin1', 30, 60))
    ? 'zip'
    : undefined;
}
