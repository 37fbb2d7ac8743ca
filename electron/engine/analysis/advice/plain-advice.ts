// Advice for the findings that only say where time goes.

import type { Preset } from '../../../protocol/prediction.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import type { Candidate } from '../findings/finding.ts';
import { scaling, withTwins } from '../predict/edits.ts';
import type { ReplayModel } from '../predict/model.ts';
import { PRESET_EDITS } from '../predict/targets.ts';

interface Plain {
  advice: string;
  assumes?: string;
  /** A ready-made change, or the factor for the finding's own slices. */
  change?: Preset | number;
}

const HALVED = { assumes: 'if it took half as long', change: 0.5 };

const BY_KIND: Record<string, Plain> = {
  'waiting-for-host': { advice: 'Make that host code faster, or run it while the device is still busy.', ...HALVED },
  'exposed-communication': {
    advice: 'Overlap it with compute, or send less: narrower types, or gradient accumulation with no_sync().',
    assumes: 'if compute hid all of the transfer',
    change: 'overlapped-communication',
  },
  straggler: {
    advice: 'Give that rank as much work as the others, or look for what slows its machine.',
    assumes: 'if it were like the others',
    change: 'no-stragglers',
  },
  copies: {
    advice: 'Copy less, or copy on a stream of its own while kernels run.',
    assumes: 'if they took half as long',
    change: 0.5,
  },
  queued: { advice: 'Look at what the longest gap waits for: another stream, another process or a slow launch.' },
  'unexplained-idle': { advice: 'Record the runtime’s calls too, so that these gaps get a cause.' },
  'before-span': { advice: 'Select several steps, since their work overlaps.' },
  'largest-kernel': {
    advice: 'If the trace has shapes, the Roofline view says how far it is from the device’s peak.',
    ...HALVED,
  },
  'self-time': {
    advice: 'Make it faster, or call it less often.',
  },
  'sampled-work': { advice: 'Make it faster, or call it less often. The flame graph shows what it calls.', ...HALVED },
  'sampled-wait': { advice: 'Speed up what it waits for, or do other work meanwhile.', ...HALVED },
};

export function withPlainAdvice(job: Job, trace: Trace, candidate: Candidate): Candidate {
  const { advice, assumes = '', change } = BY_KIND[candidate.kind] ?? {};
  const edit = async (model: ReplayModel) =>
    typeof change === 'string'
      ? PRESET_EDITS[change](job, model)
      : { factorOf: scaling(trace, withTwins(trace, (await candidate.evidence?.())?.members ?? []), change ?? 1) };
  return { advice, remedy: change === undefined ? undefined : { assumes, edit }, ...candidate };
}
