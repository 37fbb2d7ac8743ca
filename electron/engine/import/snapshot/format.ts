import { NotATrace } from '../../model/trace-error.ts';
import type { Format } from '../format.ts';
import type { SnapshotNotes } from './event-args.ts';

/** The keys that one of the first dicts of a snapshot has. */
const FIRST_KEYS = ['segments', 'device_traces', 'total_size'];

/** What torch.cuda.memory._dump_snapshot() writes. */
export const memorySnapshot: Format = {
  name: 'PyTorch memory snapshot',
  recognises({ head }) {
    if (head[0] !== 0x80 || !((head[1] ?? 0) >= 2 && (head[1] ?? 0) <= 5)) return false;
    if (FIRST_KEYS.some((key) => head.subarray(0, 1024).includes(key))) return true;
    throw new NotATrace('it is a Python pickle, but no memory snapshot of PyTorch’s; nothing of it was run');
  },
  async reopen(input, notes) {
    (await import('./event-args.ts')).giveArgs(input, notes as SnapshotNotes);
  },
  async *read(input, builder) {
    yield* (await import('./read-snapshot.ts')).readSnapshot(input, builder);
  },
};
