// What is missing from the device data, since that would pass for idle time.
import type { Selection } from '../../../protocol/analysis.ts';
import { isApiCall } from '../../../protocol/roles.ts';
import { countOf, formatCount, type SliceId } from '../../../protocol/units.ts';
import { isLaunch } from '../../dialects/registry.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { deviceWorkOf, launchOf } from '../../query/links.ts';
import { summarize } from '../../query/summary.ts';
import { type DeviceWork, visitOps } from '../devices/device-work.ts';
import { inWindow } from '../devices/host-window.ts';
import { Group } from '../groups.ts';
import { slicesLabelled } from '../labelled.ts';
import type { Candidate } from './finding.ts';

/** The titles of the problems that may have cost it work. Profilers write untimed events in runs that went well. */
export const lossesOf = (trace: Trace): string[] =>
  summarize(trace).problems.flatMap(({ severity, kind, title }) =>
    severity === 'loss' && kind !== 'untimed' ? title : [],
  );

export async function findWarnings(
  job: Job,
  trace: Trace,
  selection: Selection,
  works: DeviceWork[],
): Promise<Candidate[]> {
  const { totals, problems } = summarize(trace);
  const warnings: Candidate[] = [];
  const warn = (kind: string, text: string, group?: Group) =>
    warnings.push({ kind, text, timeNs: 0, evidence: group && (() => group) });
  const loaded = trace.part ? 'the loaded part of the trace' : 'the trace';

  const { lost, launches } = await findLostLaunches(job, trace, selection);
  if (lost.count) {
    const consequence = trace.isLive
      ? 'yet'
      : totals.deviceOps || trace.part
        ? `in ${loaded}, so some of the idle time may be work that was not ${trace.part ? 'loaded or ' : ''}recorded`
        : 'in the trace. The profiler did not record the device';
    warn(
      'missing-device-work',
      `${formatCount(lost.count)} of ${formatCount(launches)} launches have no device work ${consequence}.`,
      lost,
    );
  }

  const orphans = new Group();
  if (totals.linkedDeviceOps < totals.deviceOps)
    await visitOps(job, trace, works, (op, ns) => launchOf(trace, op) === NONE && orphans.add(op, ns));
  if (orphans.count) {
    const all = countOf(
      works.reduce((sum, { ops }) => sum + ops.length, 0),
      'device operation',
    );
    warn(
      'missing-launches',
      `${formatCount(orphans.count)} of ${all} have no launch in ${loaded}, and are unattributed.`,
      orphans,
    );
  }

  const losses = lossesOf(trace);
  if (losses.length) warn('incomplete-trace', `The trace is incomplete, so work may be missing: ${losses.join('; ')}.`);
  const early = problems.find(({ kind }) => kind === 'starts-before-launch')?.count ?? 0;
  if (early > totals.linkedDeviceOps / 100)
    warn(
      'skewed-clocks',
      `${countOf(early, 'operation')} start before their launch. With clocks that disagree, idle time is blamed less exactly.`,
    );
  return warnings;
}

async function findLostLaunches(job: Job, trace: Trace, selection: Selection) {
  const { slices } = trace;
  const isInWindow = inWindow(trace, selection);
  const hasWork = (call: SliceId): boolean => {
    const id = slices.correlation.get(call);
    return id === NONE
      ? deviceWorkOf(trace, call).length > 0
      : trace.sourceOf(call).deviceWorkByCorrelation.first(id) !== NONE;
  };
  // Of a runtime call and the driver call inside it, either can have the work.
  const innerHasWork = (call: SliceId) => {
    const { order } = trace.trackOf(call);
    return order.sorted
      .view(order.firstFrom(slices.timeNs.get(call)), order.firstFrom(slices.endNs(call)))
      .some(hasWork);
  };
  const lost = new Group();
  let launches = 0;
  await job.forEach(await slicesLabelled(job, trace, ({ role, name }) => isApiCall(role) && isLaunch(name)), (call) => {
    const outer = slices.parent.get(call);
    if (!isInWindow(call) || (outer !== NONE && isApiCall(trace.labelOf(outer).role))) return;
    launches++;
    if (!hasWork(call) && !innerHasWork(call)) lost.add(call, 0);
  });
  return { lost, launches };
}
