import { Role } from '../../../protocol/roles.ts';
import type { SliceId, TimeRange } from '../../../protocol/units.ts';
import type { Idiom } from '../../dialects/dialect.ts';
import { IDIOMS } from '../../dialects/registry.ts';
import type { Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { callersOf } from '../../query/links.ts';
import { slicesLabelled } from '../labelled.ts';

export interface Episode extends TimeRange {
  idiom: Idiom;
}

/** Each time that the host went through an idiom, by the thread's track and in time order. */
export async function findEpisodes(job: Job, trace: Trace): Promise<Map<number, Episode[]>> {
  const { slices } = trace;
  const byTrack = new Map<number, Episode[]>();
  for (const idiom of IDIOMS) {
    const lastMarkers = new Map<SliceId, SliceId>();
    await job.forEach(await slicesLabelled(job, trace, ({ name }) => name === idiom.marker), (marker) => {
      const outer = callersOf(trace, marker).find((caller) => trace.labelOf(caller).name === idiom.within);
      if (outer !== undefined && slices.timeNs.get(marker) >= slices.timeNs.get(lastMarkers.get(outer) ?? marker))
        lastMarkers.set(outer, marker);
    });
    for (const [outer, marker] of lastMarkers) {
      const { id, order } = trace.trackOf(outer);
      let endNs = slices.endNs(marker);
      for (const slice of order.sorted.view(order.firstFrom(endNs), order.firstFrom(slices.endNs(outer)))) {
        const { role, name } = trace.labelOf(slice);
        if (role !== Role.FrameworkOp || slices.timeNs.get(slice) < endNs) continue;
        if (name !== idiom.trailer) break;
        endNs = slices.endNs(slice);
      }
      const episode = { idiom, startNs: slices.timeNs.get(outer), endNs };
      if (!byTrack.get(id)?.push(episode)) byTrack.set(id, [episode]);
    }
  }
  for (const episodes of byTrack.values()) episodes.sort((a, b) => a.startNs - b.startNs);
  return byTrack;
}
