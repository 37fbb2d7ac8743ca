import { isApiCall, Role } from '../../../protocol/roles.ts';
import { formatCount } from '../../../protocol/units.ts';
import { READS_ONE_VALUE } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { clipName } from '../../query/names.ts';
import { wholeOf } from '../../query/outline.ts';
import { summarize } from '../../query/summary.ts';
import { Group } from '../groups.ts';
import { slicesLabelled } from '../labelled.ts';
import { time } from './finding.ts';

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

/** On a CPU, reading one value of a tensor takes microseconds. */
const MIN_READ_WAIT_NS = 1_000_000;

/** A sentence, if a trace without device work or calls has reads of a value that can only have waited for a device. */
export async function describeUnseenDevice(job: Job, trace: Trace): Promise<string | undefined> {
  if (summarize(trace).totals.deviceOps || trace.labels.some(({ role }) => isApiCall(role))) return undefined;
  const waits = new Group();
  for (const read of await slicesLabelled(job, trace, ({ name }) => name === READS_ONE_VALUE)) {
    const ns = trace.slices.durNs.get(read);
    if (ns >= MIN_READ_WAIT_NS && Number.isFinite(ns)) waits.add(read, ns);
  }
  const { startNs, endNs } = wholeOf(trace);
  if (waits.count < 2 || 10 * waits.totalNs < endNs - startNs) return undefined;
  return `${formatCount(waits.count)} calls of .item() take ${time(waits.totalNs)}, so they most likely wait for a device that the profiler did not record. That time is then the device’s work, and the ops’ times and rates are only those of their launches.`;
}
