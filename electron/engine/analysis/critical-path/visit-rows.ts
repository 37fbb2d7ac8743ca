import type { Job } from '../../query/job.ts';

/** A job's own slabs are too long for work that follows links. */
const ROWS_A_TURN = 1024;

export async function visitRows(job: Job, count: number, visit: (row: number) => void): Promise<void> {
  for (let from = 0; from < count; from += ROWS_A_TURN) {
    for (let row = from; row < Math.min(count, from + ROWS_A_TURN); row++) visit(row);
    await job.takeTurns();
  }
}
