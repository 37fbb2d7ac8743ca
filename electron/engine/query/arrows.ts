import type { Selection } from '../../protocol/analysis.ts';
import type { EngineQueries } from '../../protocol/engine.ts';
import { isApiCall } from '../../protocol/roles.ts';
import type { SliceId, TrackId } from '../../protocol/units.ts';
import { NONE } from '../model/columns.ts';
import type { TimeOrder } from '../model/time-order.ts';
import type { Trace } from '../model/trace.ts';
import { flowsThrough } from './flows.ts';
import { deviceWorkOf, isDeviceWork, launchOf } from './links.ts';
import { sliceRef } from './slice-ref.ts';

/** More arrows than this are a wall, and slow to draw without a GPU. */
const MAX_ARROWS = 400;

/** How many slices, and how many flow points, are looked at. */
const MAX_CANDIDATES = 3000;

export function arrowsIn(
  trace: Trace,
  { startNs, endNs, tracks: ids }: Selection & { tracks: TrackId[] },
): ReturnType<EngineQueries['arrows']> {
  const tracks = ids
    .filter((id) => id >= 0)
    .map((id) => trace.track(id))
    .filter((track) => track.kind !== 'counter');
  let isSample = false;
  const sample = <Item>(lists: ArrayLike<Item>[], limit: number): Item[] => {
    const stride = Math.max(1, lists.reduce((sum, { length }) => sum + length, 0) / limit);
    isSample ||= stride > 1;
    return lists.flatMap((list) =>
      Array.from({ length: Math.ceil(list.length / stride) }, (_, i) => list[Math.floor(i * stride)] as Item),
    );
  };
  const inView = (order: TimeOrder) => order.sorted.view(order.firstFrom(startNs), order.firstAfter(endNs));

  const links = new Map<string, [from: SliceId, to: SliceId]>();
  const link = (from: SliceId, to: SliceId) => {
    if (from !== NONE && to !== NONE && from !== to) links.set(`${from} ${to}`, [from, to]);
  };
  for (const slice of sample(
    tracks.map(({ order }) => inView(order)),
    MAX_CANDIDATES,
  )) {
    const { role } = trace.labelOf(slice);
    if (isDeviceWork(role)) link(launchOf(trace, slice), slice);
    for (const work of isApiCall(role) ? deviceWorkOf(trace, slice) : []) link(slice, work);
  }
  const threads = new Set(tracks.flatMap(({ owner }) => (typeof owner === 'string' ? [] : owner)));
  for (const point of sample(
    [...threads].map(({ flowPoints }) => inView(flowPoints)),
    MAX_CANDIDATES,
  )) {
    for (const [from, to] of flowsThrough(trace, point)) link(from, to);
  }
  const arrows = sample([[...links.values()]], MAX_ARROWS).map(([from, to]) => ({
    from: sliceRef(trace, from),
    to: sliceRef(trace, to),
  }));
  return { arrows, isSample };
}
