import { ReadFiles } from '../import/read-files.ts';
import type { ByteSource } from '../import/source/byte-source.ts';
import { ReadAhead } from '../import/source/read-ahead.ts';
import { Blocks, type Part } from '../import/warp/blocks.ts';
import { BlockKind, HEADER_BYTES, Kind, markSaved, readHeader, writeBlockHead } from '../import/warp/format.ts';
import { replaceFile } from './replace-file.ts';

/**
 * Writes a stopped recording without its spare room or what was cleared, and with its definitions first, so that a
 * copy that is cut off still reads up to there. Gives the file's length.
 */
export async function saveRecording(source: ByteSource, sourcePath: string, path: string): Promise<number> {
  const header = Buffer.from(await new ReadAhead(source).read(0, HEADER_BYTES));
  const { keptFromNs, isSaved } = readHeader(header);
  let fileBytes = HEADER_BYTES;
  await replaceFile(path, new ReadFiles([], [sourcePath]), async (file) => {
    await file.appendFile(header);
    for await (const part of new Blocks(source, isSaved).take()) {
      const records = keptRecords(part, keptFromNs);
      if (!records.length) continue;
      const block = Buffer.concat([writeBlockHead(part.block, records.length), records]);
      await file.appendFile(block);
      fileBytes += block.length;
    }
    markSaved(header, fileBytes);
    await file.write(header, 0, HEADER_BYTES, 0);
    // The caller deletes the only other copy next.
    await file.sync();
  });
  return fileBytes;
}

function keptRecords({ block, records }: Part, keptFromNs: number): Buffer {
  if (block.kind === BlockKind.Definitions || !Number.isFinite(keptFromNs)) return records.bytes;
  const kept = [];
  while (records.next()) if (records.kind < Kind.Range || records.startNs >= keptFromNs) kept.push(records.raw);
  return Buffer.concat(kept);
}
