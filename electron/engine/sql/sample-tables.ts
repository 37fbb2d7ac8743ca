import { SampledStacks, visitSamples } from '../analysis/samples/sampled-stacks.ts';
import { itemAt } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import { wholeOf } from '../query/outline.ts';
import type { Filling } from './stored-table.ts';
import { numberTable, textTable } from './stored-table.ts';

/** Both tables number the stacks in the same walk, and so alike. */
async function numberStacks({ job, trace, view }: Filling) {
  const [stacks, samples, stackIds] = [new SampledStacks(trace), new RowList(), new RowList()];
  await visitSamples(job, trace, view ?? wholeOf(trace), (sample) => {
    samples.push(sample);
    stackIds.push(stacks.ofSample(sample));
  });
  return { stacks, samples, stackIds };
}

const stacks = textTable('stack_id int, function text, stack text', async (filling, add) => {
  const { stacks: all, stackIds } = await numberStacks(filling);
  for (const id of new Set(stackIds.view())) {
    const names = all.labelsOf(id).map(({ name }) => name);
    if (names.length) add([id, itemAt(names, 0), names.reverse().join('\n')]);
    await filling.job.takeTurns();
  }
});

const samples = numberTable(
  { time_ns: 'time', weight_ns: 'duration', label_id: 'int', stack_id: 'int', track_id: 'int' },
  async (filling) => {
    const { slices } = filling.trace;
    const { samples: rows, stackIds } = await numberStacks(filling);
    return {
      count: rows.length,
      values: {
        time_ns: (at) => slices.timeNs.get(rows.at(at)),
        weight_ns: (at) => slices.weightNs.get(rows.at(at)),
        label_id: (at) => slices.label.get(rows.at(at)),
        stack_id: (at) => stackIds.at(at),
        track_id: (at) => slices.track.get(rows.at(at)),
      },
    };
  },
);

export const SAMPLE_TABLES = { stacks, stack_samples: samples };
