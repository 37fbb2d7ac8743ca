import { Role } from '../../../protocol/roles.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { clipName } from '../../query/names.ts';
import { summarize } from '../../query/summary.ts';

const DEVICE = /^\W*(device:)?([GTNX]PU|MLU|HPU|IPU|accelerator|device)[ :#_]*\d/i;
const STREAM = /\b(stream|(compute|command)[ _]?queue)[ :#_]*\d/i;
const CATEGORY = /(^|_)(kernels?|memcpy)($|_)/i;

/** A sentence, if no slice is known as device work but some look like it. */
export function describeUnknownDevice(trace: Trace): string | undefined {
  if (summarize(trace).totals.deviceOps) return undefined;
  const thread = trace.threads.find(({ name, process, tracks }) => {
    const first = tracks.thread?.order.sorted.at(0) ?? NONE;
    const isUnknown = first !== NONE && trace.labelOf(first).role === Role.Other;
    return (
      isUnknown &&
      (STREAM.test(name) || [process.name, process.pid, ...process.labels].some((title) => DEVICE.test(title)))
    );
  });
  const category = trace.labels.find((label) => label.role === Role.Other && CATEGORY.test(label.category))?.category;
  const where = thread
    ? `on "${clipName(thread.name || thread.process.name || thread.process.pid)}"`
    : category && `of the category "${clipName(category)}"`;
  return (
    where &&
    `The slices ${where} look like device work, but Warpline does not know this profiler. They count as the host’s, so nothing is said of a device.`
  );
}
