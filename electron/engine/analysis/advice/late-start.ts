import { Role } from '../../../protocol/roles.ts';
import { formatPercent } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import { stepsByProcess, titleOfStep } from '../devices/steps.ts';
import { nameIn, time } from '../findings/finding.ts';
import { FoldedTime } from '../host/folded-time.ts';
import { groupOf, type Rule } from './rule.ts';

const MIN_SHARE = 1 / 3;

/** A device's span starts with its first operation, so no other finding sees the time of the first step before that. */
export const lateStart: Rule = async ({ job, trace, selection, works }) => {
  const [steps, ...others] = stepsByProcess(trace);
  if (!steps || others.length || !works.length || selection.step !== undefined) return undefined;
  const first = itemAt(steps, 0);
  const [startNs, endNs] = [
    trace.slices.timeNs.get(first),
    Math.min(...works.map(({ device }) => device.span.startNs)),
  ];
  const allNs =
    Math.max(trace.slices.endNs(itemAt(steps, steps.length - 1)), ...works.map(({ span }) => span.endNs)) - startNs;
  if (startNs < selection.startNs || endNs > trace.slices.endNs(first) || endNs - startNs < MIN_SHARE * allNs)
    return undefined;
  const folded = new FoldedTime(trace);
  await folded.addUp(job, { startNs, endNs, tracks: [trace.trackOf(first).id] }, { underSteps: true });
  const [top] = folded.take();
  const label = top && itemAt(trace.labels, top.name);
  // A call that blocks this early waits for work from before the capture.
  if (!label || label.role === Role.BlockingCall) return undefined;
  return {
    kind: 'late-start',
    text: `No device has work for the first ${time(endNs - startNs)} of ${titleOfStep(trace, first)}, which is ${formatPercent((100 * (endNs - startNs)) / allNs)} of the steps’ time. The host spends ${time(top.selfNs)} of that in ${nameIn(trace, label)}.`,
    advice: 'Prepare the inputs while the device works on the step before. Select that step to see its own findings.',
    timeNs: endNs - startNs,
    slices: groupOf(trace, [first]),
  };
};
