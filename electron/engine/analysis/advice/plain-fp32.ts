import { Role } from '../../../protocol/roles.ts';
import { isPlainFp32Product } from '../../dialects/symptoms.ts';
import { labelTable } from '../../model/derived.ts';
import type { DeviceWork } from '../devices/device-work.ts';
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
  const peaksIn = ({ device }: DeviceWork) => peaksOf(loaded, device.model).peaks;
  const able = plainLabels(trace).includes(1) ? works.filter((work) => peaksIn(work).fp16 ?? peaksIn(work).bf16) : [];
  await visitOps(job, trace, able, (op, ns) => plainLabels(trace)[trace.slices.label.get(op)] && slices.add(op, ns));
  if (!slices.count) return undefined;
  const hasTf32 = able.every((work) => peaksIn(work).tf32);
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
