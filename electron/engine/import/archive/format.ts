import type { InputFile } from '../format.ts';

const OFFICE = /^(\[Content_Types\]\.xml|_rels\/|xl\/|docProps\/|mimetype)/;

export function archiveKind({ head }: InputFile): 'zip' | 'tar' | undefined {
  if (/^ustar( {2})?\0/.test(head.toString('latin1', 257, 265))) return 'tar';
  return /^504b(0304|0506)/.test(head.toString('hex', 0, 4)) && !OFFICE.test(head.toString('latin1', 30, 60))
    ? 'zip'
    : undefined;
}
