import { Role } from '../../../protocol/roles.ts';
import { countOf } from '../../../protocol/units.ts';
import { canBeFused, isFusedStep, optimiserOf } from '../../dialects/symptoms.ts';
import { NONE } from '../../model/columns.ts';
import { callsWithin, deviceWorkOf } from '../../query/links.ts';
import { time } from '../findings/finding.ts';
import { scalingThese, scalingWorkOf } from '../predict/edits.ts';
import type { Rule } from './rule.ts';
import { groupOf, outermost } from './rule.ts';

/** A fused step takes a few kernels, whatever the number of parameters. */
const MIN_KERNELS = 50;

/** A fused step makes one pass over the parameters in place of several, and hardly any launch. */
const [HOST_FACTOR, DEVICE_FACTOR] = [0.1, 0.5];

export const unfusedOptimiser: Rule = async (asked) => {
  const { trace } = asked;
  if (trace.labels.some(({ name }) => isFusedStep(name))) return undefined;
  const steps = await outermost(
    asked,
    ({ role, name }) => role !== Role.Derived && canBeFused(optimiserOf(name) ?? ''),
  );
  const slices = groupOf(trace, steps);
  const kernels =
    slices.count && [...callsWithin(trace, slices.largest)].flatMap((call) => deviceWorkOf(trace, call)).length;
  if (kernels < MIN_KERNELS) return undefined;
  const name = optimiserOf(trace.labelOf(slices.largest).name);
  const wanted = new Set(steps);
  return {
    kind: 'unfused-optimiser',
    text: `A step of ${name} launches ${countOf(kernels, 'kernel')}, and its steps take ${time(slices.totalNs)} on the host.`,
    advice: `Make it with ${name}(…, fused=True).`,
    timeNs: slices.totalNs,
    slices,
    remedy: {
      assumes: 'if it then takes a tenth of the host’s time and half of the device’s',
      edit() {
        const [host, device] = [
          scalingThese(trace, steps, HOST_FACTOR),
          scalingWorkOf(trace, (slice) => wanted.has(slice), DEVICE_FACTOR),
        ];
        return { factorOf: (slice, mark, ns) => device(slice, mark, ns) ?? host(slice, NONE, ns) };
      },
    },
  };
};
