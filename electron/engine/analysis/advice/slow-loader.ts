import type { Selection } from '../../../protocol/analysis.ts';
import { Role } from '../../../protocol/roles.ts';
import { fetchesBatch } from '../../dialects/frames.ts';
import { hasLoaderWorkers, isLoaderWait } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { time } from '../findings/finding.ts';
import { scaling, scalingThese } from '../predict/edits.ts';
import { OwnFunctions } from '../samples/own-functions.ts';
import { visitSamples } from '../samples/sampled-stacks.ts';
import type { Rule } from './rule.ts';
import { atLongest, groupOf, inSource, outermost } from './rule.ts';

export const slowLoader: Rule = async (asked) => {
  const { job, trace, selection } = asked;
  const all = await outermost(asked, ({ name }) => isLoaderWait(name));
  const annotated = all.filter((slice) => trace.labelOf(slice).role !== Role.Frame);
  const slices = groupOf(trace, annotated.length ? annotated : all);
  if (!slices.count) return undefined;
  const hasWorkers = trace.labels.some(({ name }) => hasLoaderWorkers(name));
  const busiest = await busiestFetcher(job, trace, selection);
  return {
    kind: 'slow-loader',
    text: `The program waits ${time(slices.totalNs)} for its DataLoader${inSource(trace, slices.largest)}${atLongest(trace, slices)}.${busiest ? ` Making the batches is mostly ${busiest}.` : ''}`,
    advice: hasWorkers
      ? 'Raise num_workers as far as there are free cores, set persistent_workers=True, or make __getitem__ cheaper.'
      : 'Set num_workers above 0, so that batches are made beside the training, or make __getitem__ cheaper.',
    timeNs: slices.totalNs,
    slices,
    remedy: {
      assumes: 'if batches are always ready',
      edit: () => ({ factorOf: scalingThese(trace, slices.members, 0) }),
    },
  };
};

/** The user's function that has over half of the samples in which a batch is made. */
async function busiestFetcher(job: Job, trace: Trace, selection: Selection): Promise<string | undefined> {
  const functions = new OwnFunctions(trace);
  const fetches = scaling(trace, (slice) => fetchesBatch(trace.labelOf(slice).name), 1);
  let allNs = 0;
  await visitSamples(job, trace, selection, (sample, ns) => {
    if (fetches(sample, NONE, 0) === undefined) return;
    functions.add(sample, ns);
    allNs += ns;
  });
  return functions.largestFirst.find(({ frames }) => 2 * frames.totalNs > allNs)?.place;
}
