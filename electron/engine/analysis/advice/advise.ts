// Runs the rules, predicts each finding's gain, and chooses what to tell.

import { formatCount, type SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';
import { Unanswerable } from '../../model/trace-error.ts';
import type { Process } from '../../model/tracks.ts';
import { stepFinder } from '../devices/attribution.ts';
import type { Candidate } from '../findings/finding.ts';
import type { Group } from '../groups.ts';
import { scalingThese } from '../predict/edits.ts';
import type { ReplayModel } from '../predict/model.ts';
import { predict } from '../predict/predict.ts';
import { allocations } from './allocations.ts';
import { garbageCollection } from './garbage-collection.ts';
import { graphBreaks } from './graph-breaks.ts';
import { lateStart } from './late-start.ts';
import { launchBound } from './launch-bound.ts';
import { misalignedShapes } from './misaligned-shapes.ts';
import { newKernels } from './new-kernels.ts';
import { pageMigrations } from './page-migrations.ts';
import { pageableCopies } from './pageable-copies.ts';
import { plainFp32 } from './plain-fp32.ts';
import { recompilation } from './recompilation.ts';
import type { Advice, Case, Rule } from './rule.ts';
import { slowLoader } from './slow-loader.ts';
import { slowStep } from './slow-step.ts';
import { syncs } from './syncs.ts';
import { unfusedOptimiser } from './unfused-optimiser.ts';

const RULES: Rule[] = [
  slowLoader,
  syncs,
  pageableCopies,
  launchBound,
  recompilation,
  graphBreaks,
  garbageCollection,
  allocations,
  newKernels,
  pageMigrations,
  unfusedOptimiser,
  plainFp32,
  misalignedShapes,
  slowStep,
  lateStart,
];

/** Advice that gains less is not worth anyone's time. */
const MIN_GAIN_PERCENT = 2;

/** Of the plain findings, so many get a prediction and are told. All but the first need this share of the time. */
const PLAIN_FINDINGS = 3;
const MIN_SHARE_PERCENT = 0.5;
const MAX_FINDINGS = 6;

/** `model` is missing where there is no replay. The rules run only on a trace that `isWhole`. */
export async function advise(asked: Case, plain: Candidate[], model: ReplayModel | undefined, isWhole: boolean) {
  const { job, trace, selection, devices } = asked;
  const spanNs = Math.max(0, ...devices.map((device) => device.spanNs)) || selection.endNs - selection.startNs;
  const withGain = async <Found extends Candidate>(found: Found): Promise<Found> => {
    try {
      const edit = model && (await found.remedy?.edit(model));
      const outcome = model && edit && predict(model, [edit]);
      await job.takeTurns();
      return outcome?.meant[0] ? { ...found, gainPercent: Math.max(0, outcome.gainPercent) } : found;
    } catch (error) {
      if (error instanceof Unanswerable) return found;
      throw error;
    }
  };
  const worth = ({ gainPercent, timeNs, isMinor }: Candidate) =>
    isMinor ? 0 : (gainPercent ?? (100 * timeNs) / spanNs);

  const advised: Advice[] = [];
  for (const rule of isWhole ? RULES : []) {
    const found = await rule(asked);
    const advice = found && (await withGain(found));
    if (advice && (!advice.timeNs || worth(advice) >= MIN_GAIN_PERCENT)) advised.push(advice);
  }
  const isExplained = ({ kind, slices, timeNs }: Advice) =>
    kind === 'slow-step' &&
    advised.some(
      (other) =>
        other.kind !== kind &&
        2 * other.slices.maxNs > timeNs &&
        stepFinder(trace)(other.slices.largest) === slices.largest,
    );
  const told: Candidate[] = advised
    .filter((one) => !isExplained(one))
    .map((one) => ({ ...one, text: one.text + describeSum(trace, one.slices), evidence: () => one.slices }));
  const covered = advised
    .filter(({ kind }) => !BROAD_KINDS.includes(kind))
    .flatMap(({ slices }) => [...slices.members]);
  const isCovered = scalingThese(trace, covered, 1);
  const timeOf = (some: SliceId[]) => some.reduce((ns, slice) => ns + trace.slices.durNs.get(slice), 0);
  const isMostlyCovered = (some: SliceId[]) =>
    2 * timeOf(some.filter((slice) => isCovered(slice, NONE, 0) !== undefined)) > timeOf(some);
  const hasMigrations = advised.some(({ kind }) => kind === 'page-migrations');
  let count = 0;
  for (const candidate of plain) {
    if (count === PLAIN_FINDINGS || (count && 100 * candidate.timeNs < MIN_SHARE_PERCENT * spanNs)) break;
    const own =
      covered.length && (candidate.subject !== undefined || (candidate.kind === 'copies' && hasMigrations))
        ? await candidate.evidence?.()
        : undefined;
    if (own && isMostlyCovered([...own.members])) continue;
    told.push(await withGain(candidate));
    count++;
  }
  return { findings: told.sort((a, b) => worth(b) - worth(a)).slice(0, MAX_FINDINGS), hasAdvice: advised.length > 0 };
}

/** Without this, ranks that each wait 1 ms side by side would seem to lose 8 ms. */
function describeSum(trace: Trace, { members }: Group): string {
  const hosts = new Set<Process>();
  for (const slice of members) if (trace.trackOf(slice).kind === 'thread') hosts.add(trace.trackOf(slice).process);
  return hosts.size > 1 ? ` These are sums over ${formatCount(hosts.size)} processes.` : '';
}

/** Their slices hold much else, so they take no other finding's place. */
const BROAD_KINDS = ['launch-bound', 'slow-step', 'late-start', 'graph-breaks'];
