import { Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { countOf } from '../../../protocol/units.ts';
import { effectOf } from '../../dialects/registry.ts';
import { READS_BACK } from '../../dialects/symptoms.ts';
import type { Trace } from '../../model/trace.ts';
import { callersOf } from '../../query/links.ts';
import { time } from '../findings/finding.ts';
import { Groups } from '../groups.ts';
import { scalingThese } from '../predict/edits.ts';
import type { Rule } from './rule.ts';
import { inSource, outermost } from './rule.ts';

/** A sync that is made once, as at the end of a benchmark, is no fault. */
const MIN_CALLS = 2;

export const syncs: Rule = async (asked) => {
  const { trace } = asked;
  const causeOf = (call: SliceId) => {
    const read = callersOf(trace, call)
      .map((outer) => READS_BACK[trace.labelOf(outer).name])
      .findLast(Boolean);
    return read ?? (effectOf(trace.labelOf(call).name) === 'drains-device' ? 'synchronize()' : undefined);
  };
  const byCause = new Groups<string>();
  for (const call of await outermost(asked, ({ role }) => role === Role.BlockingCall)) {
    const cause = causeOf(call);
    if (cause) byCause.of(cause).add(call, trace.slices.durNs.get(call));
  }
  const [[cause, slices] = []] = byCause.largestFirst.filter(([, { count }]) => count >= MIN_CALLS);
  if (!slices) return undefined;
  return {
    kind: 'sync',
    text: `The host stops ${countOf(slices.count, 'time')} for ${cause}${inSource(trace, slices.largest)}, for ${time(slices.totalNs)} in all, and the device then has no work queued.`,
    advice:
      cause === 'synchronize()'
        ? 'Remove the call, unless it is there for timing or the host needs the result.'
        : 'Unless the host must decide by the value, keep it on the device, and read it only every few steps.',
    timeNs: slices.totalNs,
    slices,
    // Reading a value back is a copy and a sync, and both go.
    remedy: {
      assumes: 'without these stops',
      edit: () => ({
        factorOf: scalingThese(
          trace,
          Array.from(slices.members, (call) => wholeRead(trace, call)),
          0,
        ),
        dropsWaits: true,
      }),
    },
  };
};

const wholeRead = (trace: Trace, call: SliceId) =>
  callersOf(trace, call).findLast((outer) => Object.hasOwn(READS_BACK, trace.labelOf(outer).name)) ?? call;
