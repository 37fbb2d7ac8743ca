import { formatPercent } from '../../../protocol/units.ts';
import { readableShape } from '../../../protocol/work.ts';
import { scalingThese } from '../predict/edits.ts';
import { sampleOf } from '../predict/model.ts';
import { rooflineRow } from '../work/roofline.ts';
import { type CallGroup, hasShapes, workDone } from '../work/work-done.ts';
import type { Rule } from './rule.ts';

/** Matrix units load 16 bytes at a time, which is 8 values of 16 bits. */
const ALIGNMENT = 8;

/** An aligned product shows what is within reach if it has at most this many times the work, and is this much faster. */
const [MAX_WORK_RATIO, MIN_SPEED_UP] = [4, 1.3];

/** The last size of a factor is the length of its rows. The number of rows need not be aligned. */
const oddSizeOf = ({ facts }: CallGroup) =>
  Array.from(facts.shape.matchAll(/,(\d+)\]/g), ([, size]) => Number(size)).find(
    (size) => size > ALIGNMENT && size % ALIGNMENT,
  );

const rateOf = ({ work, calls, group }: CallGroup) => (calls * (work?.flops ?? 0)) / group.totalNs;

export const misalignedShapes: Rule = async ({ job, loaded, trace, selection, works }) => {
  if (!works.length || !(await hasShapes(job, loaded))) return undefined;
  const { groups } = await workDone(job, loaded, sampleOf(trace, selection));
  const products = groups.filter(
    ({ facts, type, work }) => facts.model?.kind === 'gemm' && work?.flops && /^(bf|fp)16$/.test(type),
  );
  const slow = products.filter(oddSizeOf).flatMap((odd) => {
    const peers = products.filter(
      (one) => !oddSizeOf(one) && (one.work?.flops ?? 0) <= MAX_WORK_RATIO * (odd.work?.flops ?? 0),
    );
    const ratio = rateOf(odd) / Math.max(0, ...peers.map(rateOf));
    // No padding takes an op past its roofline.
    const factor = Math.max(
      ratio,
      1 - (rooflineRow(loaded, odd)?.fields.lostNs ?? odd.group.totalNs) / odd.group.totalNs,
    );
    return factor * MIN_SPEED_UP < 1 ? { odd, ratio, factor } : [];
  });
  const [worst] = slow.sort((a, b) => b.odd.group.totalNs * (1 - b.factor) - a.odd.group.totalNs * (1 - a.factor));
  if (!worst) return undefined;
  const { odd, ratio, factor } = worst;
  const size = oddSizeOf(odd) ?? 0;
  return {
    kind: 'misaligned-shapes',
    text: `${odd.facts.name} of ${readableShape(odd.facts.shape)} has a size of ${size}, which is no multiple of ${ALIGNMENT}, and runs at ${formatPercent(100 * ratio)} of the rate of an aligned product here.`,
    advice: `Pad that size to ${Math.ceil(size / 64) * 64}, a multiple of 64.`,
    timeNs: odd.group.totalNs,
    slices: odd.group,
    remedy: {
      assumes: 'at the aligned product’s rate, or at its own roofline',
      edit: () => ({ factorOf: scalingThese(trace, odd.group.members, factor) }),
    },
  };
};
