// What is missing from the device data or cannot be true, since that would pass for idle time or for work.
import type { Selection } from '../../../protocol/analysis.ts';
import { countOf, formatCount, type SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { ProblemKind } from '../../model/problems.ts';
import type { Source } from '../../model/source.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { launchOf } from '../../query/links.ts';
import { clipName } from '../../query/names.ts';
import { summarize } from '../../query/summary.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { historyOf, unaskedLabels } from '../devices/device-history.ts';
import { type DeviceWork, visitOps } from '../devices/device-work.ts';
import { type Device, devicesOf } from '../devices/devices.ts';
import { earlierWorkOf } from '../devices/earlier-work.ts';
import { Group } from '../groups.ts';
import { type Candidate, nameIn, time } from './finding.ts';
import { impossibleOpsOf } from './impossible-times.ts';
import { findLostLaunches, type LostLaunches } from './lost-launches.ts';
import { describeUnknownDevice, describeUnseenDevice } from './unknown-device.ts';

/** Losses that cost no slice. Profilers write untimed events in runs that went well. */
const HARMLESS_LOSSES: ProblemKind[] = [
  'untimed',
  'stray-end',
  'no-phase',
  'bad-counter-value',
  'flow-without-id',
  'bad-base-time',
  'stray-counters',
  'undrawn-record',
  'unattached-record',
];

/** The profiler's own word that it dropped device work. Nothing says where, so any gap may be such work. */
const hasDrops = ({ hasLostDeviceWork, problems }: Source) =>
  hasLostDeviceWork || problems.has('dropped-records') || problems.has('disk-full');

/** With more of the launches in doubt than this, so is the blame for idle time. */
const MAX_SHARED_SHARE = 0.1;

/** A fault that covers less of a span than this leaves the findings standing. */
const MAX_WRONG_SHARE = 0.01;

const NO_VERDICT = 'No finding is given on idle time.';

/** What may have cost a trace work. */
const lossesOf = (trace: Trace, isWanted = (_kind: string) => true): string =>
  summarize(trace)
    .problems.flatMap(({ severity, kind, title }) => {
      if (severity !== 'loss' || HARMLESS_LOSSES.includes(kind as ProblemKind) || !isWanted(kind)) return [];
      if (kind !== 'reported-loss') return title;
      const messages = new Set(trace.sourcesInOrder.flatMap(({ reportedLosses }) => reportedLosses));
      return `the profiler says ${Array.from(messages, (text) => `“${clipName(text).replace(/\.$/, '')}”`)
        .slice(0, 3)
        .join(' and ')}`;
    })
    .join('; ');

export interface Doubts {
  warnings: Candidate[];
  /** For a device whose findings the evidence does not bear: those on its idle time, or all. */
  withheld: Map<Device, 'idle' | 'all'>;
  /** Whether the program uses a device that was not recorded. */
  lacksDevice: boolean;
}

const warning = (kind: string, text: string, group?: Group): Candidate => ({
  kind,
  text,
  timeNs: 0,
  evidence: group && (() => group),
});

export async function findDoubts(
  job: Job,
  loaded: LoadedTrace,
  selection: Selection,
  works: DeviceWork[],
): Promise<Doubts> {
  const { trace } = loaded;
  const lost = await findLostLaunches(job, trace, selection);
  const withheld: Doubts['withheld'] = new Map();
  for (const { device } of trace.isLive ? [] : works)
    if (lost.blindRuns.has(device.process.run) || hasDrops(device.process.source)) withheld.set(device, 'idle');

  const losses = lossesOf(trace);
  const verdict = works.some(({ device }) => withheld.has(device) && hasDrops(device.process.source))
    ? ` ${NO_VERDICT}`
    : '';
  const unknown = works.length ? undefined : describeUnknownDevice(trace);
  const unseen = await describeUnseenDevice(job, trace);
  const lacksDevice =
    Boolean(unseen) || (lost.blindRuns.size > 0 && !summarize(trace).totals.deviceOps && !trace.isLive);
  const warnings = [
    ...(unknown ? [warning('unknown-device-work', unknown)] : []),
    ...(unseen ? [warning('unrecorded-device', unseen)] : []),
    ...(await warnOfImpossibleTimes(job, loaded, works, withheld)),
    ...(await warnOfUnrecordedWork(trace, selection, works)),
    ...warnOfLostLaunches(trace, lost),
    ...(await warnOfOrphans(job, trace, works)),
    ...(losses
      ? [warning('incomplete-trace', `The trace is incomplete, so work may be missing: ${losses}.${verdict}`)]
      : []),
    ...(await warnOfEarlyStarts(job, trace, works)),
    ...warnOfSharedIds(trace, works, withheld),
  ];
  return { warnings, withheld, lacksDevice };
}

/**
 * Why a trace cannot be set against another, and what it lacks that is not compared, each as the end of a sentence. A
 * run that broke must not pass for a faster one.
 */
export async function faultsOf(job: Job, loaded: LoadedTrace, selection: Selection, works: DeviceWork[]) {
  const { trace } = loaded;
  const keepsDeviceWork = works.length > 0 && !trace.sourcesInOrder.some(({ hasLostDeviceWork }) => hasLostDeviceWork);
  const isAside = (kind: string) => kind === 'undrawn-packet' || (kind === 'reported-loss' && keepsDeviceWork);
  const [losses, aside] = [lossesOf(trace, (kind) => !isAside(kind)), lossesOf(trace, isAside)];
  const warnings = aside ? [`it is incomplete, though not in what is compared: ${aside}`] : [];
  if (losses) return { faults: [`it is incomplete, so it cannot be judged: ${losses}`], warnings };
  const doubts = new Set((await findDoubts(job, loaded, selection, works)).withheld.values());
  const causes = {
    all: 'an operation has a duration that cannot be true',
    idle: 'much of its device work is missing, or cannot be tied to its launches',
  };
  return { faults: Array.from(doubts, (doubt) => `${causes[doubt]}, so it cannot be judged`), warnings };
}

async function warnOfImpossibleTimes(job: Job, loaded: LoadedTrace, works: DeviceWork[], withheld: Doubts['withheld']) {
  const { trace } = loaded;
  const { slices } = trace;
  const group = new Group();
  let text = '';
  for (const { device, span } of works) {
    const faults = (await impossibleOpsOf(job, loaded, device)).filter(
      ({ op, wrongNs }) =>
        slices.timeNs.get(op) < span.endNs &&
        Math.max(slices.endNs(op), slices.timeNs.get(op) + wrongNs) > span.startNs,
    );
    const wrongNs = faults.reduce((sum, fault) => sum + fault.wrongNs, 0);
    if (wrongNs > MAX_WRONG_SHARE * (span.endNs - span.startNs)) withheld.set(device, 'all');
    for (const { op, reason, wrongNs: ns } of faults)
      if (group.add(op, ns))
        text = `On ${device.name}, ${nameIn(trace, trace.labelOf(op))} ${reason}, which cannot be true.`;
  }
  if (!group.count) return [];
  const more = group.count > 1 ? ` ${countOf(group.count - 1, 'more operation')} cannot be right either.` : '';
  const verdict = [...withheld.values()].includes('all') ? ', so no finding is drawn from them' : '';
  return [
    warning('impossible-duration', `${text}${more} The figures take the times as the file has them${verdict}.`, group),
  ];
}

/** A wait that is over before the device's span begins lengthens no span, and is told all the same. */
async function warnOfUnrecordedWork(trace: Trace, selection: Selection, works: DeviceWork[]) {
  const spans = new Map(works.map(({ device, span, share }) => [device, share ? span : selection]));
  const group = new Group();
  let text = '';
  for (const device of works.length ? spans.keys() : selection.step === undefined ? devicesOf(trace) : []) {
    const range = spans.get(device) ?? selection;
    for (const { op, startNs, endNs } of (await historyOf(trace, device)).unrecorded.values()) {
      if (startNs >= range.endNs || endNs <= range.startNs || !group.add(op, endNs - startNs)) continue;
      group.range = { startNs, endNs };
      text = `On ${device.name}, the first operation of a stream, ${nameIn(trace, trace.labelOf(op))}, stays queued for ${time(endNs - startNs)} while nothing that was recorded runs.`;
    }
  }
  const more =
    group.count > 1
      ? ` So ${group.count > 2 ? 'do those' : 'does that'} of ${countOf(group.count - 1, 'more stream')}.`
      : '';
  const cause =
    'The device may still have been running work from before the capture, so that time is not counted as idle.';
  return group.count ? [warning('unrecorded-work', `${text}${more} ${cause}`, group)] : [];
}

function warnOfLostLaunches(trace: Trace, { lost, launches, cutOff, blindRuns }: LostLaunches): Candidate[] {
  if (!lost.count) return [];
  const opening = `${formatCount(lost.count)} of ${formatCount(launches)} launches have no device work`;
  const missing = 'some of the idle time may be work that was not recorded';
  const say = (rest: string) => [warning('missing-device-work', `${opening} ${rest}`, lost)];
  if (trace.isLive) return say('yet.');
  if (!summarize(trace).totals.deviceOps) {
    const why = trace.sourcesInOrder.find(({ whyNoDeviceWork }) => whyNoDeviceWork)?.whyNoDeviceWork;
    return say(`in the trace. ${why ?? 'The profiler did not record the device.'}`);
  }
  if (cutOff === lost.count) return say(`in the trace, which ends while they are still queued.`);
  return say(`in the trace, so ${missing}.${blindRuns.size ? ` ${NO_VERDICT}` : ''}`);
}

async function warnOfOrphans(job: Job, trace: Trace, works: DeviceWork[]): Promise<Candidate[]> {
  const { totals } = summarize(trace);
  const unasked = unaskedLabels(trace);
  const isOrphan = (op: SliceId) => launchOf(trace, op) === NONE && !unasked[trace.slices.label.get(op)];
  const orphans = new Group();
  let earlier = 0;
  for (const work of totals.linkedDeviceOps < totals.deviceOps ? works : []) {
    const earlierWork = earlierWorkOf(trace, work.device);
    await visitOps(job, trace, [work], (op, ns) => {
      if (!isOrphan(op)) return;
      orphans.add(op, ns);
      earlier += Number(earlierWork.has(op));
    });
  }
  if (!orphans.count) return [];
  const all = countOf(
    works.reduce((sum, { ops }) => sum + ops.length, 0),
    'device operation',
  );
  const cause = !totals.linkedDeviceOps
    ? ' Record the host’s API calls too, to learn what idle time waits for.'
    : earlier === orphans.count
      ? ' They come first on their streams, and were most likely launched before the capture.'
      : '';
  const text = `${formatCount(orphans.count)} of ${all} ${orphans.count > 1 ? 'have no launch in the trace, and are' : 'has no launch in the trace, and is'} unattributed.${cause}`;
  return [warning('missing-launches', text, orphans)];
}

function warnOfSharedIds(trace: Trace, works: DeviceWork[], withheld: Doubts['withheld']): Candidate[] {
  const { totals, problems } = summarize(trace);
  const count = problems.find(({ kind }) => kind === 'shared-correlation')?.count ?? 0;
  if (count <= MAX_SHARED_SHARE * totals.linkedDeviceOps) return [];
  for (const { device } of works) if (!withheld.has(device)) withheld.set(device, 'idle');
  const text = `${countOf(count, 'launch call')} share a correlation id with another, so work may be tied to the wrong launch and op. If ranks were joined into this file, open their own files together. ${NO_VERDICT}`;
  return [warning('ambiguous-launches', text)];
}

async function warnOfEarlyStarts(job: Job, trace: Trace, works: DeviceWork[]): Promise<Candidate[]> {
  const { totals, problems } = summarize(trace);
  const count = problems.find(({ kind }) => kind === 'starts-before-launch')?.count ?? 0;
  if (count <= totals.linkedDeviceOps / 100) return [];
  const { timeNs } = trace.slices;
  const early = new Group();
  await visitOps(job, trace, works, (op) => {
    const launch = launchOf(trace, op);
    if (launch !== NONE && timeNs.get(launch) > timeNs.get(op)) early.add(op, timeNs.get(launch) - timeNs.get(op));
  });
  const text = `${countOf(early.count, 'operation')} start${early.count > 1 ? ' before their' : 's before its'} launch, by up to ${time(early.maxNs)}. With clocks that disagree, idle time is blamed less exactly.`;
  return early.count ? [warning('skewed-clocks', text, early)] : [];
}
