import type { Selection } from '../../../protocol/analysis.ts';
import type { DeviceBreakdown } from '../../../protocol/insights.ts';
import { Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Label, Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { displayName } from '../../query/names.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import type { DeviceWork } from '../devices/device-work.ts';
import { inWindow } from '../devices/host-window.ts';
import type { Candidate } from '../findings/finding.ts';
import { time } from '../findings/finding.ts';
import { Group } from '../groups.ts';
import { slicesLabelled } from '../labelled.ts';
import { ownFrameFinder } from '../samples/own-functions.ts';
import { outermostFinder, placeOf, sourceLine } from '../work/context.ts';

/** What a rule is asked about. */
export interface Case {
  job: Job;
  loaded: LoadedTrace;
  trace: Trace;
  selection: Selection;
  works: DeviceWork[];
  devices: DeviceBreakdown[];
}

/** A finding with what to do about it. It is told only if it gains enough. */
export interface Advice extends Omit<Candidate, 'evidence' | 'advice'> {
  advice: string;
  /** Its evidence. A plainer finding about the same slices is left out. */
  slices: Group;
}

export type Rule = (asked: Case) => Promise<Advice | undefined>;

/** The finished slices with a wanted label that start in the selection, and lie in no other such slice. */
export async function outermost(
  { job, trace, selection }: Case,
  isWanted: (label: Label) => boolean,
): Promise<SliceId[]> {
  const wanted = Uint8Array.from(trace.labels, (label) => Number(isWanted(label)));
  const [isInWindow, outermostOf] = [inWindow(trace, selection), outermostFinder(trace, wanted)];
  const found = await slicesLabelled(job, trace, ({ id }) => wanted[id] === 1);
  return [...found].filter(
    (slice) =>
      Number.isFinite(trace.slices.endNs(slice)) &&
      isInWindow(slice) &&
      outermostOf(slice) === slice &&
      trace.trackOf(slice).kind !== 'duplicates',
  );
}

export function groupOf({ slices }: Trace, members: Iterable<SliceId>): Group {
  const group = new Group();
  for (const slice of members) group.add(slice, slices.durNs.get(slice));
  return group;
}

/** Such as " in loop (train.py:34)", if the trace has the user's frame around a slice. */
export function inSource(trace: Trace, slice: SliceId): string {
  const own = trace.labelOf(slice).role === Role.Frame ? ownFrameFinder(trace)(slice) : NONE;
  const line = own === NONE ? sourceLine(trace, placeOf(trace, slice)) : displayName(trace, trace.labelOf(own));
  return line ? ` in ${line}` : '';
}

/** Nothing for sampled frames, since samples cannot tell where one call ends and the next begins. */
export const atLongest = (trace: Trace, { largest, maxNs }: Group): string =>
  trace.labelOf(largest).role === Role.Frame ? '' : `, and ${time(maxNs)} at the longest`;
