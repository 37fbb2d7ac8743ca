import { Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { readableName } from '../../dialects/names.ts';
import { NONE } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import { naturalOrder } from '../../model/natural-order.ts';
import type { Label, Trace } from '../../model/trace.ts';
import { TraceError } from '../../model/trace-error.ts';
import type { Job } from '../../query/job.ts';
import { slicesLabelled } from '../labelled.ts';

/** Annotations often count their calls, as in "iteration 17". */
const withoutNumbers = (name: string) => name.replace(/\d+/g, 'N');

const canMarkSteps = ({ role }: Label) =>
  role === Role.Step ||
  role === Role.Annotation ||
  role === Role.FrameworkOp ||
  role === Role.PythonFunction ||
  role === Role.Other;

/** The outermost host slices with a name, as it is written or as it is shown. An N in the name stands for any number. */
export async function stepsNamed(job: Job, trace: Trace, name: string): Promise<Int32Array> {
  const { parent, label } = trace.slices;
  const fits = (own: string) => own === name || withoutNumbers(own) === name;
  const wanted = trace.labels.map((one) => canMarkSteps(one) && (fits(one.name) || readableName(one.name) === name));
  const isOutermost = (slice: SliceId) => {
    let outer = parent.get(slice);
    while (outer !== NONE && !wanted[label.get(outer)]) outer = parent.get(outer);
    return outer === NONE && trace.trackOf(slice).kind === 'thread';
  };
  const steps = (await slicesLabelled(job, trace, ({ id }) => Boolean(wanted[id]))).filter(isOutermost);
  if (steps.length) return steps;
  const known = stepCandidates(trace).slice(0, 5);
  const offer = known.length ? `; it has ${known.map((one) => `"${one}"`).join(', ')}` : '';
  throw new TraceError(`it has no annotation "${name}" to take as a step${offer}`);
}

const MAX_CANDIDATES = 200;

/** The names of the annotations, with an N for the numbers of those that differ only in numbers. */
export const stepCandidates = derived(({ labels }) => {
  const byPattern = new Map<string, string>();
  for (const { role, name } of labels) {
    if (role !== Role.Annotation || name.length > 200 || byPattern.size >= MAX_CANDIDATES) continue;
    const pattern = withoutNumbers(name);
    byPattern.set(pattern, (byPattern.get(pattern) ?? name) === name ? name : pattern);
  }
  return [...byPattern.values()].sort(naturalOrder);
});
