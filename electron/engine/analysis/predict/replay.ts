// Runs the graph again with changed durations.

import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { Node } from '../critical-path/graph.ts';
import { type Dependencies, Link } from './dependencies.ts';

/** What all changes together make of a graph. */
export interface Alteration {
  /** For each piece, its new time over its old. */
  factors: Float64Array;
  /** Whether a node no longer waits for the device. */
  stopsWaiting?(node: Node): boolean;
  /** Whether the other ranks no longer wait for this start of a collective. */
  isNotAwaited?(start: Node): boolean;
}

export interface Replayed {
  /** By node. */
  timesNs: Float64Array;
  /** For each node, the node that it waited for last, or NONE, and the kind of that link. */
  causes: Int32Array;
  kinds: Uint8Array;
}

export function replay(dependencies: Dependencies, { factors, stopsWaiting, isNotAwaited }: Alteration): Replayed {
  const { links, pieces, paced, meetings } = dependencies;
  const [nodes, linkEnds, earlyEnds, pieceEnds, froms, linkKinds] = [
    dependencies.nodes.view(),
    dependencies.linkEnds.view(),
    dependencies.earlyEnds.view(),
    dependencies.pieceEnds.view(),
    links.from.view(),
    links.kind.view(),
  ];
  const [{ length }, pacedPieces] = [nodes, paced.pieces.view()];
  const [timesNs, causes, kinds] = [new Float64Array(length), new Int32Array(length), new Uint8Array(length)];
  const lastArrivals = new Map<number, Node>();
  const lastOf = (starts: Node[]) =>
    starts.reduce(
      (last, start) =>
        !isNotAwaited?.(start) && (last === NONE || itemAt(timesNs, start) > itemAt(timesNs, last)) ? start : last,
      NONE,
    );
  const lastArrivalAt = (meeting: number) => remember(lastArrivals, meeting, () => lastOf(itemAt(meetings, meeting)));
  for (let at = 0, link = 0, piece = 0, wait = 0; at < length; at++) {
    const node = nodes[at] ?? 0;
    let earlyNs = 0;
    for (const end = earlyEnds[at] ?? 0; piece < end; piece++)
      earlyNs += (pieces.ns[piece] ?? 0) * (factors[piece] ?? 1);
    let readyNs = Number.NEGATIVE_INFINITY;
    for (const end = linkEnds[at] ?? 0; link < end; link++) {
      const kind = linkKinds[link] ?? 0;
      let from = froms[link] ?? 0;
      if (kind === Link.Meeting) from = lastArrivalAt(from);
      if ((kind === Link.Meeting && from === NONE) || (kind === Link.Wait && stopsWaiting?.(node))) continue;
      const timeNs =
        (from === NONE ? 0 : (timesNs[from] ?? 0)) + (links.lagNs[link] ?? 0) + (kind === Link.Own ? earlyNs : 0);
      if (timeNs <= readyNs) continue;
      readyNs = timeNs;
      causes[node] = from;
      kinds[node] = kind;
    }
    for (const end = pieceEnds[at] ?? 0; piece < end; piece++) {
      while ((pacedPieces[wait] ?? piece) < piece) wait++;
      if (pacedPieces[wait] === piece && factors[piece] === 1) readyNs = Math.max(readyNs, paced.endsNs[wait] ?? 0);
      else readyNs += (pieces.ns[piece] ?? 0) * (factors[piece] ?? 1);
    }
    timesNs[node] = readyNs;
  }
  return { timesNs, causes, kinds };
}
