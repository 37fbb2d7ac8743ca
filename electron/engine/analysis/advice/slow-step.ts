import type { Step } from '../../../protocol/insights.ts';
import { itemAt } from '../../model/columns.ts';
import { listSteps } from '../devices/list-steps.ts';
import { hasInference, selectStep, stepsByProcess } from '../devices/steps.ts';
import { time } from '../findings/finding.ts';
import { percentOf } from '../groups.ts';
import { largestExcess } from './largest-excess.ts';
import type { Rule } from './rule.ts';
import { groupOf } from './rule.ts';

const MIN_STEPS = 3;
const MIN_RATIO = 2;

/** Steps of an inference engine differ by design. */
export const slowStep: Rule = async ({ job, loaded, trace, selection }) => {
  if (hasInference(trace) || !stepsByProcess(trace).length || trace.sources.length > MAX_SOURCES) return undefined;
  const all = await listSteps(job, loaded, selection);
  const ownNs = ({ spanNs, otherWorkNs, unrecordedNs }: Step) => spanNs - otherWorkNs - unrecordedNs;
  const [slowest] = all.toSorted((a, b) => ownNs(b) - ownNs(a));
  if (slowest?.slice === undefined) return undefined;
  const track = trace.trackOf(slowest.slice);
  const peers = all
    .filter(({ slice = 0, device }) => device === slowest.device && trace.trackOf(slice) === track)
    .sort((a, b) => ownNs(a) - ownNs(b));
  const [typical, second] = [itemAt(peers, peers.length >> 1), peers.at(-2)];
  if (
    peers.length < MIN_STEPS ||
    !second ||
    ownNs(slowest) < MIN_RATIO * ownNs(typical) ||
    2 * (ownNs(second) - ownNs(typical)) > ownNs(slowest) - ownNs(typical)
  )
    return undefined;
  const [slow, usual] = [slowest, typical].map(({ slice = 0 }) => ({
    ...selectStep(trace, slice),
    tracks: [track.id],
  }));
  const excessNs = ownNs(slowest) - ownNs(typical);
  const cause = slow && usual && (await largestExcess(job, trace, slow, usual, excessNs));
  return {
    kind: 'slow-step',
    text: `${slowest.title} takes ${time(ownNs(slowest))}, where a typical step takes ${time(ownNs(typical))}.${cause ? ` ${cause}.` : ''}`,
    advice:
      'Select that step to see its own findings. If it saves, evaluates or logs, do that less often or beside the training. If it is the first, profile after a warm-up.',
    timeNs: excessNs,
    slices: groupOf(trace, [slowest.slice]),
    gainPercent: percentOf(
      excessNs,
      peers.reduce((sum, { spanNs }) => sum + spanNs, 0),
    ),
  };
};

/** The steps of more sources would take longer to list than all else in the Overview. */
const MAX_SOURCES = 16;
