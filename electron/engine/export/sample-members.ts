// Samples in Chrome's form: the top-level members "samples" and "stackFrames". "dur" is the time that a sample stands for.
import type { Selection } from '../../protocol/analysis.ts';
import type { Nanoseconds } from '../../protocol/units.ts';
import { SampledStacks, visitSamples } from '../analysis/samples/sampled-stacks.ts';
import { itemAt, NONE } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import type { Trace } from '../model/trace.ts';
import type { Process, Thread } from '../model/tracks.ts';
import { Job } from '../query/job.ts';
import { idText, microseconds, text } from './event-text.ts';

const PIECE_ITEMS = 4096;

/** Text that goes on from the member before it. `pidOf` gives a process's pid in the export, as JSON. */
export async function* sampleMembers(
  trace: Trace,
  selection: Selection,
  baseNs: Nanoseconds,
  pidOf: (process: Process) => string,
): AsyncGenerator<string> {
  const { timeNs, weightNs } = trace.slices;
  const [stacks, samples] = [new SampledStacks(trace), new RowList()];
  await visitSamples(new Job(), trace, selection, (sample) => samples.push(sample));
  if (!samples.length) return;
  yield* listed(',\n"samples":[', samples.length, ']', (at) => {
    const sample = samples.at(at);
    const [{ process, tid }, stack] = [trace.trackOf(sample).owner as Thread, stacks.ofSample(sample)];
    const times = `"ts":${microseconds(timeNs.get(sample) - baseNs)},"dur":${microseconds(weightNs.get(sample))}`;
    const frame = stack === NONE ? '' : `,"sf":${stack}`;
    return `{"name":${text(trace.labelOf(sample).name)},"pid":${pidOf(process)},"tid":${idText(tid)},${times},"weight":1${frame}}`;
  });
  yield* listed(',\n"stackFrames":{', stacks.labels.length, '}', (id) => {
    const [{ name, category }, caller] = [itemAt(stacks.labels, id), itemAt(stacks.callers, id)];
    return `"${id}":{"name":${text(name)},"category":${text(category)}${caller === NONE ? '' : `,"parent":"${caller}"`}}`;
  });
}

function* listed(opening: string, count: number, closing: string, itemOf: (at: number) => string): Generator<string> {
  yield opening;
  for (let from = 0; from < count; from += PIECE_ITEMS) {
    const length = Math.min(PIECE_ITEMS, count - from);
    yield Array.from({ length }, (_, at) => `${from + at ? ',' : ''}\n${itemOf(from + at)}`).join('');
  }
  yield closing;
}
