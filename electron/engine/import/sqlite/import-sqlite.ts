import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { NotATrace } from '../../model/trace-error.ts';
import type { Format } from '../format.ts';
import { isReport } from '../nsight/report.ts';
import type { DatabaseNotes } from './read-database.ts';

const MAGIC = 'SQLite format 3\0';

/** These can be empty, so only their names tell. */
const COMPANION = /^(.+)-(?:wal|shm|journal)$/;

/** Which profiler wrote a database shows only once it is open. */
export const sqlite: Format = {
  name: 'SQLite',
  recognises({ path, head }) {
    if (head.toString('latin1', 0, MAGIC.length) === MAGIC) return true;
    const database = COMPANION.exec(path)?.[1];
    if (database && existsSync(database))
      throw new NotATrace(`it is a working file of the SQLite database ${basename(database)}; open that`);
    return false;
  },
  async companionsOf({ path }) {
    const original = await realpath(path).catch(() => path);
    return ['wal', 'shm', 'journal'].map((kind) => `${original}-${kind}`);
  },
  async reopen(input, notes) {
    if (notes) await (await import('./read-database.ts')).reopenDatabase(input, notes as DatabaseNotes);
  },
  async *read(input, builder) {
    yield* (await import('./read-database.ts')).readDatabase(input, builder);
  },
};

export const nsightReport: Format = {
  ...sqlite,
  name: 'Nsight Systems report',
  recognises: ({ head }) => isReport(head),
};
