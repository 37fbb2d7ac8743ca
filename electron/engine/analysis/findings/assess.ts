import type { Selection } from '../../../protocol/analysis.ts';
import type { Assessment, DeviceBreakdown, Finding } from '../../../protocol/insights.ts';
import { describeReplay } from '../../../protocol/prediction.ts';
import { Unanswerable } from '../../model/trace-error.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { advise } from '../advice/advise.ts';
import { withPlainAdvice } from '../advice/plain-advice.ts';
import type { Case } from '../advice/rule.ts';
import { warmUpIn } from '../advice/warm-up.ts';
import { workIn } from '../devices/device-work.ts';
import type { ReplayModel } from '../predict/model.ts';
import { buildModel } from '../predict/model.ts';
import { describeOutcome, predict } from '../predict/predict.ts';
import { assessDevice } from './device-findings.ts';
import type { Candidate } from './finding.ts';
import { RECORD_THE_DEVICE, summarizeHost } from './host-summary.ts';
import { findEpisodes } from './idioms.ts';
import { assessRanks } from './straggler.ts';
import { findDoubts } from './warnings.ts';

const MAX_CANDIDATES = 12;
const MAX_REPLAYED = 1_000_000;

/** A device that computes for this share of its time, and has work for half of the window, is well used. */
const HEALTHY_SHARE = 0.95;

const IDLE_KINDS = ['waiting-for-host', 'queued', 'unexplained-idle'];

export interface Assessed {
  assessment: Assessment;
  /** By a finding's index. */
  told: Candidate[];
}

/** The Overview of a window. A warm-up would pass for the cost of every step, so the findings are of what follows it. */
export async function assess(job: Job, loaded: LoadedTrace, selection: Selection): Promise<Assessed> {
  const whole = await examine(job, loaded, selection);
  const { finding: warmUp, rest, dropRepeats } = (await warmUpIn(job, loaded.trace, selection)) ?? {};
  const steady = rest
    ? await examine(job, loaded, rest)
    : { ...whole, plain: (await dropRepeats?.(whole.plain)) ?? whole.plain };
  const { findings, isHealthy, caveat } = await conclude(steady);

  const told: Candidate[] = [];
  const publish = ({ kind, text, timeNs, advice, gainPercent, remedy, evidence }: Candidate): Finding => ({
    kind,
    text,
    timeNs,
    advice,
    gainPercent,
    assumes: gainPercent === undefined ? undefined : (remedy?.assumes ?? 'if it were like the others'),
    index: evidence && told.push({ kind, text, timeNs, remedy, evidence }) - 1,
  });
  const assessment = {
    devices: whole.asked.devices,
    findings: [...(warmUp ? [warmUp] : []), ...findings].map(publish),
    warnings: whole.warnings.map(publish),
    threads: whole.threads,
    isHealthy: isHealthy && !warmUp,
    caveat,
    afterWarmUp: rest,
  };
  return { assessment, told };
}

/** Where a window's time goes, and what is in doubt. */
async function examine(job: Job, loaded: LoadedTrace, selection: Selection) {
  const { trace } = loaded;
  const works = await workIn(job, trace, selection);
  const host = works.length ? undefined : await summarizeHost(job, trace, selection);
  const episodes = works.length ? await findEpisodes(job, trace) : new Map();
  const { warnings, withheld, lacksDevice } = await findDoubts(job, loaded, selection, works);
  const ranks = await assessRanks(job, loaded, selection);
  const found = [];
  for (const work of works) {
    const { device } = work;
    found.push({ ...(await assessDevice(job, loaded, work, episodes, ranks.waits.get(device.name))), device });
  }
  // Some profilers file all copies under a device of their own, which is no loss when idle.
  const computing = found.filter(({ breakdown }) => breakdown.computeNs || breakdown.communicationNs);
  const borne = (computing.length ? computing : found).flatMap(({ candidates, device }) => {
    const doubt = withheld.get(device);
    return candidates.filter(({ kind }) => !doubt || (doubt === 'idle' && !IDLE_KINDS.includes(kind)));
  });

  const seen = new Set<string>();
  const plain = [...(host?.candidates ?? []), ...borne, ...ranks.candidates]
    .sort((a, b) => b.timeNs - a.timeNs)
    .filter(({ kind, subject, timeNs }) => timeNs > 0 && seen.size < seen.add(`${kind} ${subject}`).size)
    .slice(0, MAX_CANDIDATES)
    .map((candidate) =>
      withPlainAdvice(job, trace, lacksDevice ? { ...candidate, advice: RECORD_THE_DEVICE } : candidate),
    );
  const isBusy = ({ computeNs, spanNs, unrecordedNs, otherWorkNs }: DeviceBreakdown) =>
    2 * spanNs > selection.endNs - selection.startNs &&
    computeNs >= HEALTHY_SHARE * (spanNs - unrecordedNs - otherWorkNs);
  return {
    asked: { job, loaded, trace, selection, works, devices: found.map(({ breakdown }) => breakdown) },
    plain,
    warnings: [...warnings, ...ranks.warnings],
    threads: host?.threads ?? [],
    isWhole: !withheld.size && !lacksDevice,
    isWellUsed:
      computing.length > 0 && computing.every(({ breakdown }) => isBusy(breakdown)) && !ranks.candidates.length,
  };
}

/** What to change, and what that gains. */
async function conclude({ asked, plain, isWhole, isWellUsed }: Awaited<ReturnType<typeof examine>>) {
  // What is missing from a trace would be missing from its replay too.
  const model = isWhole && plain.length ? await modelIfSmall(asked) : undefined;
  const { findings, hasAdvice } = await advise(asked, plain, model, isWhole);
  return {
    findings,
    isHealthy: isWellUsed && isWhole && !hasAdvice,
    caveat: model && findings.some(({ gainPercent }) => gainPercent) ? caveatOf(model) : undefined,
  };
}

/** The Overview does not wait for the replay of a large step, or of a recording that still grows. */
async function modelIfSmall({ job, loaded, selection }: Case): Promise<ReplayModel | undefined> {
  try {
    return loaded.trace.isLive ? undefined : await buildModel(job, loaded, selection, MAX_REPLAYED);
  } catch (error) {
    if (error instanceof Unanswerable) return undefined;
    throw error;
  }
}

function caveatOf(model: ReplayModel): string {
  const prediction = describeOutcome(model, predict(model, []));
  return ['Gains are predicted by a replay.', describeReplay(prediction), ...prediction.assumptions].join(' ');
}
