import type { Selection } from '../../../protocol/analysis.ts';
import { Role } from '../../../protocol/roles.ts';
import { STATES, stateOf } from '../../../protocol/samples.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { newMap, remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import type { Label, Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { selectedTracks, slicesIn } from '../../query/selected.ts';
import { alongStack } from '../devices/along-stack.ts';

export const sampleLabels = labelTable(({ role }) => Number(role === Role.Sample));

export const runningLabels = labelTable(({ role, name }) =>
  Number(role === Role.Sample && stateOf(name) === STATES.running),
);

/** Where a sample's stack ends in a tree: at the sample itself if that says more than that the thread runs. */
export function leafOf(trace: Trace, sample: SliceId): SliceId {
  const frame = trace.slices.parent.get(sample);
  return runningLabels(trace)[trace.slices.label.get(sample)] && frame !== NONE ? frame : sample;
}

export const hasSamples = (trace: Trace): boolean => sampleLabels(trace).includes(1);

/** Gives each selected sample, thread by thread and in time order, with the part of its weight that is in the range. */
export async function visitSamples(
  job: Job,
  trace: Trace,
  selection: Selection,
  visit: (sample: SliceId, weightNs: Nanoseconds) => void,
): Promise<void> {
  const { label, timeNs, weightNs } = trace.slices;
  const isSample = sampleLabels(trace);
  for (const track of selectedTracks(trace, selection)) {
    for (const rows of track.kind === 'samples' ? slicesIn(trace, track, selection) : [])
      await job.forEach(rows, (sample) => {
        if (!isSample[label.get(sample)]) return;
        const startNs = timeNs.get(sample);
        const ns = Math.min(selection.endNs, startNs + weightNs.get(sample)) - Math.max(selection.startNs, startNs);
        if (ns > 0) visit(sample, ns);
      });
  }
}

/** Numbers the stacks that differ, from 0. A stack comes after its caller's. */
export class SampledStacks {
  readonly labels: Label[] = [];
  /** NONE for an outermost frame. */
  readonly callers: number[] = [];
  private readonly callees = new Map<number, Map<Label, number>>();
  private readonly ofFrame: (frame: SliceId) => number;

  constructor(private readonly trace: Trace) {
    this.ofFrame = alongStack(trace, (caller, frame) =>
      remember(remember(this.callees, caller, newMap<Label, number>), trace.labelOf(frame), () => {
        this.labels.push(trace.labelOf(frame));
        return this.callers.push(caller) - 1;
      }),
    );
  }

  /** NONE for a sample without a stack. */
  ofSample(sample: SliceId): number {
    return this.ofFrame(this.trace.slices.parent.get(sample));
  }

  /** Innermost first. */
  labelsOf(stack: number): Label[] {
    const labels = [];
    for (let at = stack; at !== NONE; at = itemAt(this.callers, at)) labels.push(itemAt(this.labels, at));
    return labels;
  }
}
