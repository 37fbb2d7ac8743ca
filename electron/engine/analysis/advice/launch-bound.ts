import { countOf } from '../../../protocol/units.ts';
import { breakDown, State } from '../devices/breakdown.ts';
import { time } from '../findings/finding.ts';
import { Group } from '../groups.ts';
import { PRESET_EDITS } from '../predict/targets.ts';
import type { Rule } from './rule.ts';

/** A longer wait for the host has a cause of its own. */
const MAX_GAP_NS = 1_000_000;
const MIN_GAPS = 40;
const MIN_SHARE = 0.1;

export const launchBound: Rule = async ({ job, trace, works }) => {
  const all = [];
  for (const work of works) {
    const gaps = new Group();
    const { spanNs } = await breakDown(job, trace, work, (state, startNs, endNs, launch) => {
      if (state === State.WaitingForHost && endNs - startNs < MAX_GAP_NS) gaps.addDuring(launch, startNs, endNs);
    });
    if (gaps.count >= MIN_GAPS && gaps.totalNs > MIN_SHARE * spanNs) all.push({ gaps, work });
  }
  const [worst] = all.sort((a, b) => b.gaps.totalNs - a.gaps.totalNs);
  if (!worst) return undefined;
  const { gaps, work } = worst;
  return {
    kind: 'launch-bound',
    text: `${work.device.name} runs its kernels faster than the host launches them: it waits ${time(gaps.totalNs)} in ${countOf(gaps.count, 'short gap')}.`,
    advice:
      'Launch less for the same work: CUDA or HIP graphs, torch.compile(mode="reduce-overhead"), or a larger batch.',
    timeNs: gaps.totalNs,
    slices: gaps,
    remedy: { assumes: 'with no host overhead at all', edit: (model) => PRESET_EDITS['no-host-overhead'](job, model) },
  };
};
