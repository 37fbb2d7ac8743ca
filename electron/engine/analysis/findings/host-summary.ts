// For a window with no device work.
import type { Selection } from '../../../protocol/analysis.ts';
import type { HostThread } from '../../../protocol/insights.ts';
import { countOf } from '../../../protocol/units.ts';
import { itemAt } from '../../model/columns.ts';
import { UNFINISHED } from '../../model/tables.ts';
import type { Trace } from '../../model/trace.ts';
import type { SliceTrack } from '../../model/tracks.ts';
import { Job } from '../../query/job.ts';
import { layOutTracks } from '../../query/layout.ts';
import { visitSelected } from '../../query/selected.ts';
import { slicesNamed } from '../labelled.ts';
import { statisticsOf } from '../statistics/statistics.ts';
import { type Candidate, nameIn, timeAndShare } from './finding.ts';

const MAX_THREADS = 8;
const MAX_NAMES = 5;

export async function summarizeHost(job: Job, trace: Trace, whole: Selection) {
  const { slices } = trace;
  const chosen = whole.tracks && new Set(whole.tracks);
  const places = layOutTracks(trace).flatMap((group) =>
    group.tracks.map(({ id, name }) => [id, `${group.name} › ${name}`] as const),
  );
  const all = places.filter(([id]) => id >= 0 && chosen?.has(id) !== false && trace.track(id).kind === 'thread');
  // A track with one slice is a profiler's own note, such as its whole run or a total.
  const working = all.filter(([id]) => trace.track(id).order.sorted.length > 1);
  const names = new Map(working.length ? working : all);
  const selection = { ...whole, tracks: names.size ? [...names.keys()] : whole.tracks };

  const threads = new Map<SliceTrack, HostThread & { untilNs: number }>();
  await visitSelected(job, trace, { ...whole, tracks: [...names.keys()] }, (rows, track) => {
    const thread = threads.get(track) ?? {
      name: names.get(track.id) ?? '',
      busyNs: 0,
      slices: 0,
      untilNs: whole.startNs,
    };
    threads.set(track, thread);
    thread.slices += rows.length;
    for (const slice of rows) {
      const endNs = Math.min(whole.endNs, slices.endNs(slice));
      if (endNs <= thread.untilNs || slices.durNs.get(slice) === UNFINISHED) continue;
      thread.busyNs += endNs - Math.max(thread.untilNs, slices.timeNs.get(slice));
      thread.untilNs = endNs;
    }
  });

  const rows = (await statisticsOf(job, trace, selection)).map(({ name, figures: [count = 0, , selfNs = 0] }) => ({
    name,
    count,
    selfNs,
  }));
  const allNs = rows.reduce((sum, { selfNs }) => sum + selfNs, 0);
  const candidates = rows
    .sort((a, b) => b.selfNs - a.selfNs)
    .slice(0, MAX_NAMES)
    .map(
      ({ name, count, selfNs }): Candidate => ({
        kind: 'self-time',
        subject: String(name),
        timeNs: selfNs,
        text: `${nameIn(trace, itemAt(trace.labels, name))} has ${timeAndShare(selfNs, allNs)} of all self time, in ${countOf(count, 'slice')}.`,
        evidence: () => slicesNamed(new Job(), trace, selection, name),
      }),
    );
  const busiest = [...threads.values()].sort((a, b) => b.busyNs - a.busyNs).slice(0, MAX_THREADS);
  return { threads: busiest.map(({ untilNs: _, ...thread }) => thread), candidates };
}
