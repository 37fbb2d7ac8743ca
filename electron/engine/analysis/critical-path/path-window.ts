import type { Selection } from '../../../protocol/analysis.ts';
import type { SliceId, TimeRange } from '../../../protocol/units.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { boundsOfSource } from '../../query/outline.ts';
import { selectedTracks } from '../../query/selected.ts';
import { doubtsAbout } from '../../query/source-doubts.ts';
import { workIn } from '../devices/device-work.ts';
import { mayHaveRanks } from '../ranks/parties.ts';

/** The time that a path accounts for, and the threads and streams that it may use. */
export interface PathWindow extends TimeRange {
  tracks: SliceTrack[];
  step?: SliceId;
  /** The step's own operation that ends the window, if it outlasts the step's time on the host. */
  lastOp?: SliceId;
  /** Steps whose start and end are to be members of no length, so that a replay gives their times. */
  markedSteps?: SliceId[];
}

const MAX_CROSSED_SOURCES = 16;

/** A step's window is its span. As in the other analyses, selected tracks choose the ranks, with all their tracks. */
export async function pathWindowOf(job: Job, trace: Trace, selection: Selection): Promise<PathWindow> {
  const { step, startNs, endNs } = selection;
  const chosen = step === undefined ? selectedTracks(trace, selection) : [trace.trackOf(step)];
  const runs = new Set(chosen.map(({ process }) => process.run));
  // A step's path can lead through a collective to another rank, but many ranks would not fit in memory.
  const crossesRanks = step !== undefined && trace.sources.length <= MAX_CROSSED_SOURCES && mayHaveRanks(trace);
  const tracks = trace.tracks
    .filter((track): track is SliceTrack => track.kind === 'thread' || track.kind === 'stream')
    .filter(({ process }) => crossesRanks || !runs.size || runs.has(process.run));
  const shares = step === undefined ? [] : (await workIn(job, trace, selection)).flatMap(({ share }) => share ?? []);
  if (step === undefined && runs.size > 1) return lastTogether(trace, { startNs, endNs, tracks });
  if (!shares.length) return { startNs, endNs, tracks, step };

  const window = {
    startNs: Math.min(...shares.map(({ span }) => span.startNs)),
    endNs: Math.max(...shares.map(({ span }) => span.endNs)),
  };
  const endsWindow = (op: SliceId) => window.endNs > endNs && trace.slices.endNs(op) === window.endNs;
  return { ...window, tracks, step, lastOp: shares.flatMap(({ ops }) => ops.view().findLast(endsWindow) ?? [])[0] };
}

/** Files that lie far apart are other runs, and the time between them is on no path. The path is that of the last. */
function lastTogether(trace: Trace, window: PathWindow): PathWindow {
  const apart = [...doubtsAbout(trace)].flatMap(([kind, source]) => (kind === 'far-apart' ? [source] : []));
  const startsNs = apart.map((source) => boundsOfSource(trace, source)?.startNs ?? 0).filter((ns) => ns < window.endNs);
  return { ...window, startNs: Math.max(window.startNs, ...startsNs) };
}
