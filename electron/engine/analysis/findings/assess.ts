import type { Selection } from '../../../protocol/analysis.ts';
import type { Assessment, Finding } from '../../../protocol/insights.ts';
import { formatCount } from '../../../protocol/units.ts';
import type { LoadedTrace } from '../../load/loaded-trace.ts';
import type { Job } from '../../query/job.ts';
import { workIn } from '../devices/device-work.ts';
import { Group } from '../groups.ts';
import { rankWaits } from '../ranks/rank-waits.ts';
import { assessDevice } from './device-findings.ts';
import { type Candidate, time } from './finding.ts';
import { summarizeHost } from './host-summary.ts';
import { findEpisodes } from './idioms.ts';
import { findWarnings } from './warnings.ts';

const FINDINGS = 3;

export interface Assessed {
  assessment: Assessment;
  /** By a finding's index. */
  evidence: Candidate['evidence'][];
}

/** The Overview of a window. */
export async function assess(job: Job, loaded: LoadedTrace, selection: Selection): Promise<Assessed> {
  const { trace } = loaded;
  const works = await workIn(job, trace, selection);
  const host = works.length ? undefined : await summarizeHost(job, trace, selection);
  const episodes = works.length ? await findEpisodes(job, trace) : new Map();
  const candidates = host?.candidates ?? [];
  const found = [];
  for (const work of works) found.push(await assessDevice(job, loaded, work, episodes));
  const devices = found.map(({ breakdown }) => breakdown);
  // Some profilers file all copies under a device of their own, which is no loss when idle.
  const computing = found.filter(({ breakdown }) => breakdown.computeNs || breakdown.communicationNs);
  candidates.push(...(computing.length ? computing : found).flatMap((one) => one.candidates));
  if (devices.filter(({ communicationNs }) => communicationNs).length > 1)
    candidates.push(...(await findStraggler(job, loaded, selection)));

  const told = new Set<string>();
  const largest = candidates
    .sort((a, b) => b.timeNs - a.timeNs)
    .filter(({ kind, subject, timeNs }) => timeNs > 0 && told.size < told.add(`${kind} ${subject}`).size)
    .slice(0, FINDINGS);
  const evidence: Assessed['evidence'] = [];
  const publish = ({ kind, text, timeNs, evidence: own }: Candidate): Finding => ({
    kind,
    text,
    timeNs,
    index: own && evidence.push(own) - 1,
  });
  const findings = largest.map(publish);
  const warnings = (await findWarnings(job, trace, selection, works)).map(publish);
  return { assessment: { devices, findings, warnings, threads: host?.threads ?? [] }, evidence };
}

async function findStraggler(job: Job, loaded: LoadedTrace, selection: Selection): Promise<Candidate[]> {
  const { summary, listing } = await rankWaits(job, loaded, selection);
  const straggler = summary.ranks.find(({ name }) => name === summary.straggler);
  if (!straggler) return [];
  const late = new Group();
  for (const { fields, group } of listing.rows) {
    if (fields.last !== straggler.name || !group) continue;
    for (const slice of group.members.view())
      if (late.add(slice, slice === group.largest ? group.maxNs : 0)) late.range = group.range;
  }
  const { name, timesLast, matched } = straggler;
  const text = `${name} is the straggler: it starts ${formatCount(timesLast)} of its ${formatCount(matched)} matched collectives last, and others wait up to ${time(late.totalNs)} for it in all.`;
  return [{ kind: 'straggler', timeNs: late.totalNs, text, evidence: () => late }];
}
