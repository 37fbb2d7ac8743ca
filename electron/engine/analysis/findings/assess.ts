import type { Selection } from '../../../protocol/analysis.ts';
import type { Assessment, DeviceBreakdown, Finding } from '../../../protocol/insights.ts';
import { describeReplay } from '../../../protocol/prediction.ts';
import { Unanswerable } from '../../model/trace-error.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { advise } from '../advice/advise.ts';
import { withPlainAdvice } from '../advice/plain-advice.ts';
import { workIn } from '../devices/device-work.ts';
import type { ReplayModel } from '../predict/model.ts';
import { buildModel } from '../predict/model.ts';
import { describeOutcome, predict } from '../predict/predict.ts';
import { assessDevice } from './device-findings.ts';
import type { Candidate } from './finding.ts';
import { summarizeHost } from './host-summary.ts';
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

/** The Overview of a window. */
export async function assess(job: Job, loaded: LoadedTrace, selection: Selection): Promise<Assessed> {
  const { trace } = loaded;
  const works = await workIn(job, trace, selection);
  const host = works.length ? undefined : await summarizeHost(job, trace, selection);
  const episodes = works.length ? await findEpisodes(job, trace) : new Map();
  const { warnings, withheld } = await findDoubts(job, loaded, selection, works);
  const found = [];
  for (const work of works) found.push({ ...(await assessDevice(job, loaded, work, episodes)), device: work.device });
  // Some profilers file all copies under a device of their own, which is no loss when idle.
  const computing = found.filter(({ breakdown }) => breakdown.computeNs || breakdown.communicationNs);
  const borne = (computing.length ? computing : found).flatMap(({ candidates, device }) => {
    const doubt = withheld.get(device);
    return candidates.filter(({ kind }) => !doubt || (doubt === 'idle' && !IDLE_KINDS.includes(kind)));
  });
  const ranks = await assessRanks(job, loaded, selection);

  const seen = new Set<string>();
  const plain = [...(host?.candidates ?? []), ...borne, ...ranks.candidates]
    .sort((a, b) => b.timeNs - a.timeNs)
    .filter(({ kind, subject, timeNs }) => timeNs > 0 && seen.size < seen.add(`${kind} ${subject}`).size)
    .slice(0, MAX_CANDIDATES)
    .map((candidate) => withPlainAdvice(job, trace, candidate));
  const devices = found.map(({ breakdown }) => breakdown);
  // What is missing from a trace would be missing from its replay too.
  const model = withheld.size || !plain.length ? undefined : await modelIfSmall(job, loaded, selection);
  const asked = { job, loaded, trace, selection, works, devices };
  const { findings, hasAdvice } = await advise(asked, plain, model, !withheld.size);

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
  const isBusy = ({ computeNs, spanNs, unrecordedNs, otherWorkNs }: DeviceBreakdown) =>
    2 * spanNs > selection.endNs - selection.startNs &&
    computeNs >= HEALTHY_SHARE * (spanNs - unrecordedNs - otherWorkNs);
  const assessment = {
    devices,
    findings: findings.map(publish),
    warnings: [...warnings, ...ranks.warnings].map(publish),
    threads: host?.threads ?? [],
    isHealthy:
      computing.length > 0 &&
      computing.every(({ breakdown }) => isBusy(breakdown)) &&
      !hasAdvice &&
      !withheld.size &&
      !ranks.candidates.length,
    caveat: model && findings.some(({ gainPercent }) => gainPercent) ? caveatOf(model) : undefined,
  };
  return { assessment, told };
}

/** The Overview does not wait for the replay of a large step, or of a recording that still grows. */
async function modelIfSmall(job: Job, loaded: LoadedTrace, selection: Selection): Promise<ReplayModel | undefined> {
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
