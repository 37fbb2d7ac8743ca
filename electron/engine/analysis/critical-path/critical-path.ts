import type { Nanoseconds, SliceId, TimeRange, TrackId } from '../../../protocol/units.ts';
import type { LoadedTrace } from '../../loaded-trace.ts';
import type { Job } from '../../query/job.ts';

/** A gap is the time between consecutive device operations. */
export type PathPart = 'host' | 'launch' | 'compute' | 'communication' | 'copy' | 'gap';

export interface CriticalPath {
  /** Distinct, in the order in which the path enters them. */
  slices: Int32Array;
  /** For each of them, the time that the path spends in it as the innermost slice. */
  insideNs: Float64Array;
  /** For each of them, the launch delay or gap that the path spends just before it. */
  beforeNs: Float64Array;
  /** Where the path changes track. */
  hops: [from: SliceId, to: SliceId][];
  partsNs: Record<PathPart, Nanoseconds>;
}

export async function findCriticalPath(
  _job: Job,
  _loaded: LoadedTrace,
  _window: TimeRange & { tracks?: TrackId[]; step?: SliceId },
): Promise<CriticalPath> {
  const partsNs = { host: 0, launch: 0, compute: 0, communication: 0, copy: 0, gap: 0 };
  return { slices: new Int32Array(), insideNs: new Float64Array(), beforeNs: new Float64Array(), hops: [], partsNs };
}
