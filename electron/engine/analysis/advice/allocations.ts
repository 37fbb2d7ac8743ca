import { isApiCall } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { countOf } from '../../../protocol/units.ts';
import { isDeviceAllocation, isFree, isTensorAllocation } from '../../dialects/symptoms.ts';
import { callersOf } from '../../query/links.ts';
import { stepsByProcess } from '../devices/steps.ts';
import { nameIn, time } from '../findings/finding.ts';
import { loopsOf } from '../loops/repetitions.ts';
import { scalingThese } from '../predict/edits.ts';
import type { Case, Rule } from './rule.ts';
import { groupOf, inSource, outermost } from './rule.ts';

/** A program may allocate while it warms up, so only the steps after the first count, or without steps the loop's repetitions. */
export const allocations: Rule = async (asked) => {
  const { trace } = asked;
  const all = await outermost(asked, ({ role, name }) => isApiCall(role) && isDeviceAllocation(name));
  const starts = all.length ? await repetitionStarts(asked) : [];
  const repetitionOf = (call: SliceId) => starts.findLastIndex((startNs) => startNs <= trace.slices.timeNs.get(call));
  const steady = all.filter((call) => repetitionOf(call) > 0 && repetitionOf(call) < starts.length - 1);
  if (new Set(steady.map(repetitionOf)).size < 2) return undefined;
  const slices = groupOf(trace, steady);
  // A library that starts up allocates once, and for long.
  if (3 * slices.maxNs > 2 * slices.totalNs) return undefined;
  // A caching allocator frees inside an allocation only after the device has refused one.
  const isRetry = (call: SliceId) =>
    isFree(trace.labelOf(call).name) &&
    callersOf(trace, call).some((outer) => isTensorAllocation(trace.labelOf(outer).name));
  const retries = steady.some(isRetry);
  return {
    kind: retries ? 'allocator-retries' : 'allocations',
    text: `${countOf(slices.count, 'call')} such as ${nameIn(trace, trace.labelOf(slices.largest))}${inSource(trace, slices.largest)} take ${time(slices.totalNs)} after the first step.${retries ? ' The allocator runs out of memory, frees its cache and tries again.' : ''}`,
    advice: retries
      ? 'Lower the peak of memory, or set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.'
      : 'Allocate once and use the memory again. In PyTorch, remove calls of empty_cache(), and keep shapes the same from step to step.',
    timeNs: slices.totalNs,
    slices,
    remedy: {
      assumes: 'without these calls',
      edit: () => ({ factorOf: scalingThese(trace, steady, 0), dropsWaits: true }),
    },
  };
};

/** With the end of the last. A loop's last pass has no edge after it, and lasts until the devices' work ends. */
async function repetitionStarts({ job, trace, works }: Case): Promise<Nanoseconds[]> {
  const [steps] = stepsByProcess(trace);
  if (steps) return [...steps.map((step) => trace.slices.timeNs.get(step)), trace.slices.endNs(steps.at(-1) ?? 0)];
  const edgesNs = (await loopsOf(job, trace))[0]?.loop.edgesNs ?? [];
  const endNs = works.reduce((last, { device }) => Math.max(last, device.span.endNs), Number.NEGATIVE_INFINITY);
  return endNs > (edgesNs.at(-1) ?? endNs) ? [...edgesNs, endNs] : edgesNs;
}
