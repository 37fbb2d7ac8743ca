import { basename, dirname, join, resolve } from 'node:path';
import { ProblemLog } from '../../model/problems.ts';
import { chrome, readChrome } from '../chrome/import-chrome.ts';
import { chromeArgs } from '../chrome/read-args.ts';
import type { Format, Input } from '../format.ts';
import { remember } from '../remember.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { filesIn } from './listing.ts';
import { joinPieces } from './pieces.ts';
import { refuseRelative, TORCH_OUTPUT } from './relatives.ts';

/** The number comes before the time of the export or after it. Each piece may have a time of its own. */
const PIECE = /^msprof_(?:slice_\d+_\d+|(\d+)_slice_\d+)\.json(?:\.gz|\.zstd?)*$/;

const RUN_INFO = /^profiler_info_(\d{1,9})\.json$/;

const isPiece = (path: string) => PIECE.test(basename(path));
const isTorchTimeline = (path: string) =>
  basename(path).startsWith('trace_view.json') && basename(dirname(resolve(path))) === TORCH_OUTPUT;

/** Chrome JSON that the files around it add to: msprof cuts a long timeline up, and torch_npu keeps the rank aside. */
export const ascendTimeline: Format = {
  name: chrome.name,
  recognises(file) {
    if (isPiece(file.path) || isTorchTimeline(file.path)) return true;
    refuseRelative(file);
    return false;
  },
  setOf: ({ path }) => (isPiece(path) ? resolve(dirname(path), `pieces ${PIECE.exec(basename(path))?.[1]}`) : path),
  companionsOf: async (input) => runInfosOf(input),
  eventText: textOf,
  async reopen(input) {
    const text = await textOf(input);
    input.argsReader = (upcoming) => chromeArgs(text, upcoming);
  },
  async *read(input, builder, { chunkBytes }) {
    const { source } = builder;
    const [info, ...others] = runInfosOf(input);
    if (info && !others.length) source.rank = Number(RUN_INFO.exec(basename(info))?.[1]);
    joined.delete(input);
    const text = await textOf(input, builder.problems);
    input.argsReader = (upcoming) => chromeArgs(text, upcoming);
    yield* readChrome(text, builder, chunkBytes);
    source.hasBytePositions = input.files.length === 1;
  },
};

const joined = new WeakMap<Input, Promise<ByteSource>>();

async function textOf(input: Input, problems = new ProblemLog()): Promise<ByteSource> {
  return input.files.length === 1 ? input.file.bytes : remember(joined, input, () => joinPieces(input.files, problems));
}

/** The rank is in the name of a file in the run's folder. */
function runInfosOf({ path }: Input): string[] {
  const folder = resolve(path, '../..');
  return (isTorchTimeline(path) ? filesIn(folder) : []).flatMap((name) =>
    RUN_INFO.test(name) ? join(folder, name) : [],
  );
}
