import { expect, test } from 'vitest';
import { listed } from '../../testing/insights.ts';
import { kernel, openPath, writeTemp } from '../../testing/traces.ts';

/** Rank 0 waits 90 µs for the others, and then a million floats take 100 µs. */
function rankFile(rank, call, outputs) {
  const args = { 'Collective name': call, 'In msg nelems': 1e6, 'Out msg nelems': outputs, dtype: 'Float' };
  const more = { args: { ...args, 'Group size': 4, 'Process Group Name': '0', Seq: 1 } };
  const traceEvents = [rank ? kernel('ncclDevKernel', 100, 100, 1, more) : kernel('ncclDevKernel', 10, 190, 1, more)];
  return writeTemp({ distributedInfo: { rank, world_size: 4 }, traceEvents });
}

test.each([
  ['allreduce', 1e6, 40, 60],
  ['_allgather_base', 4e6, 160, 120],
  ['_reduce_scatter_base', 25e4, 40, 30],
])(
  '%s has the bandwidth that nccl-tests would give, without the wait',
  async (call, outputs, algorithmGbPerS, busGbPerS) => {
    const trace = await openPath([0, 1, 2, 3].map((rank) => rankFile(rank, call, outputs)));
    const { rows, sentences } = await listed(trace, 'bandwidth');
    expect(rows).toMatchObject([{ type: 'fp32', ranks: 4, medianNs: 100_000, algorithmGbPerS, busGbPerS }]);
    expect(sentences).toEqual(['The times leave out the wait for the last rank.']);
  },
);

test('with ranks missing, the figure comes with a doubt', async () => {
  const { rows, sentences } = await listed(await openPath(rankFile(0, 'allreduce', 1e6)), 'bandwidth');
  expect([rows[0].medianNs, sentences]).toEqual([190_000, [expect.stringContaining('may hold waiting')]]);
});
