// One step as it was and as it would be, for drawing.

import type { PredictedRow } from '../../../protocol/prediction.ts';
import type { Role } from '../../../protocol/roles.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import { trackName } from '../../query/layout.ts';
import { inRank } from '../../query/ranks.ts';
import { endOf, type Node, startOf } from '../critical-path/graph.ts';
import type { Member } from '../critical-path/members.ts';
import { innermostAt } from '../devices/attribution.ts';
import { titleOfStep } from '../devices/steps.ts';
import type { ReplayModel, TimedSpan } from './model.ts';
import { timeSpans } from './model.ts';
import type { Outcome } from './predict.ts';

const MAX_ROWS = 8;
const MAX_BARS = 1500;

/** The rows are the threads and the streams of the step of median length. */
export function predictedRows(
  { loaded: { trace }, graph, spans }: ReplayModel,
  { replayed: { timesNs }, timed }: Outcome,
) {
  const { members } = graph;
  const measured = new Map(timeSpans(spans, (node) => graph.timeNs(node)).map((one) => [one.span, one]));
  const lengthNs = ({ span }: TimedSpan) => (measured.get(span)?.endNs ?? 0) - (measured.get(span)?.startNs ?? 0);
  const after = itemAt(
    timed.toSorted((a, b) => lengthNs(a) - lengthNs(b)),
    timed.length >> 1,
  );
  const [{ span }, before] = [after, measured.get(after.span) ?? after];
  const [wasNs, isNs] = [before.startNs, after.startNs];
  const untilNs = span.end === undefined ? before.endNs : graph.timeNs(span.end);
  const byTrack = new Map<SliceTrack, Member[]>();
  for (const [track, { from, to }] of members.byTrack) {
    if (track.kind !== 'thread' || !track.process.isInRunOf(span.process)) continue;
    for (
      let member = from, busyNs = span.start === undefined ? wasNs : graph.timeNs(span.start);
      member < to && members.startNs.get(member) < untilNs;
      member++
    ) {
      if (members.startNs.get(member) < busyNs || members.marks.has(members.slice.get(member))) continue;
      remember(byTrack, track, () => []).push(member);
      busyNs = members.endNs.get(member);
    }
  }
  for (const op of span.ops) remember(byTrack, members.track(op), () => []).push(op);
  // An annotation has no nodes, so it is drawn as the long gaps that it covers.
  const annotatedGaps = (track: SliceTrack, own: Member[]) => {
    const isLead = span.step !== undefined && trace.trackOf(span.step) === track;
    return (isLead ? [span.start ?? 0, ...own.map(endOf)] : []).flatMap((from, at) => {
      const to = at < own.length ? startOf(itemAt(own, at)) : (span.end ?? from);
      const isLong = 100 * (graph.timeNs(to) - graph.timeNs(from)) > before.endNs - before.startNs;
      const inner = isLong ? innermostAt(trace, track, (graph.timeNs(from) + graph.timeNs(to)) / 2) : NONE;
      return inner === NONE || inner === span.step ? [] : barOf(trace.labelOf(inner).role, from, to);
    });
  };
  const barOf = (role: Role, start: Node, end: Node): PredictedRow['bars'][number] => ({
    role,
    ns: [
      graph.timeNs(start) - wasNs,
      graph.timeNs(end) - wasNs,
      itemAt(timesNs, start) - isNs,
      itemAt(timesNs, end) - isNs,
    ],
  });
  const busiest = [...byTrack.keys()]
    .sort((a, b) => (byTrack.get(b)?.length ?? 0) - (byTrack.get(a)?.length ?? 0))
    .slice(0, MAX_ROWS);
  const rows = [...byTrack]
    .filter(([track]) => busiest.includes(track))
    .map(([track, own]): PredictedRow => {
      const stride = Math.ceil(own.length / MAX_BARS);
      const bars = own.flatMap((first, at) => {
        if (at % stride) return [];
        const [last, label] = [
          itemAt(own, Math.min(own.length, at + stride) - 1),
          trace.labelOf(members.slice.get(first)),
        ];
        return barOf(label.role, startOf(first), endOf(last));
      });
      return { name: trackName(trace, track), bars: [...bars, ...annotatedGaps(track, own)] };
    });
  return {
    title: span.step === undefined ? 'The span' : inRank(trace, span.process, titleOfStep(trace, span.step)),
    rows,
  };
}
