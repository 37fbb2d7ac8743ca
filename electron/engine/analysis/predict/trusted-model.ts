import type { Selection } from '../../../protocol/analysis.ts';
import { Unanswerable } from '../../model/trace-error.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { workIn } from '../devices/device-work.ts';
import { findDoubts } from '../findings/warnings.ts';
import type { ReplayModel } from './model.ts';
import { buildModel } from './model.ts';

/** Refuses a trace that lacks work or has impossible times, since a replay would turn those into a confident figure. */
export async function trustedModel(job: Job, loaded: LoadedTrace, selection: Selection): Promise<ReplayModel> {
  const { trace } = loaded;
  if (trace.isLive) throw new Unanswerable('A recording can be replayed once it has ended.');
  const { warnings, withheld, lacksDevice } = await findDoubts(
    job,
    loaded,
    selection,
    await workIn(job, trace, selection),
  );
  if (withheld.size || lacksDevice)
    throw new Unanswerable(`No prediction can be made. ${warnings.map(({ text }) => text).join(' ')}`);
  return buildModel(job, loaded, selection);
}
