import type { Selection } from '../../../protocol/analysis.ts';
import { formatCount, formatDuration } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { callersOf, launchOf } from '../../query/links.ts';
import { wholeOf } from '../../query/outline.ts';
import { inWindow } from '../devices/host-window.ts';
import { firstUsesOf } from '../devices/warm-up.ts';
import { type Candidate, nameIn, time } from '../findings/finding.ts';
import type { Group } from '../groups.ts';
import { inSource } from './rule.ts';

/** The warm-up as a finding, if a window holds it, and the part of the window that follows it. */
export async function warmUpIn(job: Job, trace: Trace, selection: Selection) {
  const { warmUp } = await firstUsesOf(job, trace);
  if (!warmUp || !inWindow(trace, selection)(warmUp.calls.largest)) return undefined;
  const { device, calls, steady } = warmUp;
  const hasRest = steady && selection.step === undefined && steady.startNs < selection.endNs;
  const rest = hasRest ? { ...selection, startNs: steady.startNs } : undefined;
  const longest = `${nameIn(trace, trace.labelOf(calls.largest))}${inSource(trace, calls.largest)}`;
  const others = rest
    ? `The other findings are of the time after it, from ${formatDuration(rest.startNs - wholeOf(trace).startNs, 3)}.`
    : 'The shares and gains of the other findings are of a time that includes it.';
  const where =
    calls.count > 1
      ? `${formatCount(calls.count)} calls that each launch a kernel for the first time. The longest is ${longest}, with ${time(calls.maxNs)}`
      : `${longest}, which launches a kernel for the first time`;
  const finding: Candidate = {
    kind: 'warm-up',
    text: `The capture holds a warm-up: ${device.name} is idle for ${time(calls.totalNs)} in ${where}. ${others}`,
    advice:
      'Loading kernels and starting libraries or the profiler cost this only once, so run a few steps before the capture starts.',
    timeNs: calls.totalNs,
    evidence: () => calls,
  };
  return { finding, rest, dropRepeats: (plain: Candidate[]) => withoutRepeats(trace, calls, plain) };
}

/** Leaves out the findings on idle time whose worst case is a part of the warm-up. */
async function withoutRepeats(trace: Trace, { members }: Group, plain: Candidate[]): Promise<Candidate[]> {
  const kept = [];
  for (const candidate of plain) {
    const { kind, evidence } = candidate;
    const worst = kind === 'queued' || kind === 'waiting-for-host' ? ((await evidence?.())?.largest ?? NONE) : NONE;
    const call = kind === 'queued' && worst !== NONE ? launchOf(trace, worst) : worst;
    if (call === NONE || ![call, ...callersOf(trace, call)].some((one) => members.includes(one))) kept.push(candidate);
  }
  return kept;
}
