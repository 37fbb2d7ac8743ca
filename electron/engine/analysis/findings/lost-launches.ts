import type { Selection } from '../../../protocol/analysis.ts';
import { isApiCall } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId, TimeRange } from '../../../protocol/units.ts';
import { isLaunch } from '../../dialects/registry.ts';
import { countWhere } from '../../model/bisect.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Process } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { deviceWorkOf, launchOf } from '../../query/links.ts';
import { devicesOfRun } from '../devices/devices.ts';
import { inWindow } from '../devices/host-window.ts';
import { Group } from '../groups.ts';
import { callsWithEffect } from '../host/call-effects.ts';
import { slicesLabelled } from '../labelled.ts';

/** With more of a run's work missing than this, its idle time says nothing. */
const MAX_LOST_SHARE = 0.1;
const MIN_LOST = 5;

export interface LostLaunches {
  /** Those of the window, apart from calls that were captured into a graph. */
  launches: number;
  lost: Group;
  /** How many of the lost were still queued when the capture ended. Their work falls in no span. */
  cutOff: number;
  /** The runs that lost too much for their idle time to be judged. */
  blindRuns: Set<string>;
}

export async function findLostLaunches(job: Job, trace: Trace, selection: Selection): Promise<LostLaunches> {
  const { slices } = trace;
  const isInWindow = inWindow(trace, selection);
  const hasWork = (call: SliceId) => deviceWorkOf(trace, call).length > 0;
  // Of a runtime call and the driver call inside it, either can have the work.
  const innerHasWork = (call: SliceId) => {
    const { order } = trace.trackOf(call);
    return order.sorted
      .view(order.firstFrom(slices.timeNs.get(call)), order.firstFrom(slices.endNs(call)))
      .some(hasWork);
  };
  const found: LostLaunches = { launches: 0, lost: new Group(), cutOff: 0, blindRuns: new Set() };
  const tallies = new Map<Process, ReturnType<typeof tallyFor>>();
  await job.forEach(await slicesLabelled(job, trace, ({ role, name }) => isApiCall(role) && isLaunch(name)), (call) => {
    const outer = slices.parent.get(call);
    if (!isInWindow(call) || (outer !== NONE && isApiCall(trace.labelOf(outer).role))) return;
    const { process } = trace.trackOf(call);
    const tally = tallies.get(process) ?? tallyFor(trace, process);
    tallies.set(process, tally);
    const startNs = slices.timeNs.get(call);
    const isLost = !hasWork(call) && !innerHasWork(call);
    if (isLost && tally.isCapturing(startNs)) return;
    found.launches++;
    tally.launches++;
    if (!isLost) return;
    found.lost.add(call, 0);
    if (startNs > tally.queuedAtEnd.startNs && startNs < tally.queuedAtEnd.endNs) found.cutOff++;
    else tally.lost++;
  });
  for (const [{ run }, { launches, lost }] of tallies)
    if (lost >= MIN_LOST && lost > MAX_LOST_SHARE * launches) found.blindRuns.add(run);
  return found;
}

const tallyFor = (trace: Trace, process: Process) => ({
  launches: 0,
  lost: 0,
  isCapturing: captureTest(trace, process),
  queuedAtEnd: queuedAtEnd(trace, process),
});

/** Other threads join a stream capture, as autograd's does. A trace can begin or end in the middle of a capture. */
function captureTest(trace: Trace, process: Process): (timeNs: Nanoseconds) => boolean {
  const [begins = [], ends = []] = (['begins-capture', 'ends-capture'] as const).map((effect) => {
    const calls = callsWithEffect(trace, effect, process).filter((call) => trace.trackOf(call).process === process);
    return calls.map((call) => trace.slices.timeNs.get(call));
  });
  const countBy = (timesNs: Nanoseconds[], timeNs: Nanoseconds) => countWhere(timesNs, (ns) => ns <= timeNs);
  const openAtStart = Number((ends[0] ?? Number.POSITIVE_INFINITY) < (begins[0] ?? Number.POSITIVE_INFINITY));
  return (timeNs) => openAtStart + countBy(begins, timeNs) > countBy(ends, timeNs);
}

/** From the launch of a run's last recorded operation until that operation ends. */
function queuedAtEnd(trace: Trace, process: Process): TimeRange {
  const { slices } = trace;
  const range = { startNs: Number.POSITIVE_INFINITY, endNs: Number.NEGATIVE_INFINITY };
  for (const { streams, span } of devicesOfRun(trace, process)) {
    const last = streams
      .map(({ order }) => order.sorted.last())
      .reduce((a, b) => (slices.endNs(b) > slices.endNs(a) ? b : a));
    const launch = launchOf(trace, last);
    range.startNs = Math.min(range.startNs, launch === NONE ? Number.POSITIVE_INFINITY : slices.timeNs.get(launch));
    range.endNs = Math.max(range.endNs, span.endNs);
  }
  return range;
}
