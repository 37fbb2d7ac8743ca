import { Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { fasterTypeOf, isPlainFp32Product } from '../../dialects/symptoms.ts';
import { labelTable } from '../../model/derived.ts';
import { visitOps } from '../devices/device-work.ts';
import { nameIn, time } from '../findings/finding.ts';
import { Group } from '../groups.ts';
import { scalingThese } from '../predict/edits.ts';
import { peaksOf } from '../work/rates.ts';
import type { Rule } from './rule.ts';

/** Matrix units are 8 times as fast on paper, but memory and the rest of each kernel do not keep up. */
const FACTOR = 0.5;

const plainLabels = labelTable(({ role, name }) => Number(role === Role.Kernel && isPlainFp32Product(name)));

export const plainFp32: Rule = async ({ job, loaded, trace, works }) => {
  const slices = new Group();
  const [isPlain, types] = [plainLabels(trace), new Set<string>()];
  for (const work of isPlain.includes(1) ? works : []) {
    const { peaks } = peaksOf(loaded, work.device.model);
    const byPeaks = peaks.tf32 ? 'tf32' : (peaks.fp16 ?? peaks.bf16) ? 'fp16' : undefined;
    const typeOf = (op: SliceId) => byPeaks ?? fasterTypeOf(trace.labelOf(op).name);
    await visitOps(job, trace, [work], (op, ns) => {
      const type = isPlain[trace.slices.label.get(op)] ? typeOf(op) : undefined;
      if (type && types.add(type)) slices.add(op, ns);
    });
  }
  if (!slices.count) return undefined;
  const hasTf32 = !types.has('fp16');
  return {
    kind: 'plain-fp32',
    text: `Matrix products and convolutions such as ${nameIn(trace, trace.labelOf(slices.largest))} take ${time(slices.totalNs)} in plain FP32, though the device has faster units for narrower types.`,
    advice: `If the precision may be lower, use ${hasTf32 ? 'torch.set_float32_matmul_precision("high"), or torch.autocast with bfloat16' : 'torch.autocast with float16'}.`,
    timeNs: slices.totalNs,
    slices,
    remedy: {
      assumes: 'if they become twice as fast',
      edit: () => ({ factorOf: scalingThese(trace, slices.members, FACTOR) }),
    },
  };
};
