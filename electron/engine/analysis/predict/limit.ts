// What the limit is after a change: the largest part of the predicted critical path.
import type { PathPart } from '../../../protocol/insights.ts';
import type { Prediction } from '../../../protocol/prediction.ts';
import { Role } from '../../../protocol/roles.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import { nameIds } from '../../query/names.ts';
import { isHostWork } from '../critical-path/find-members.ts';
import { DEVICE_PARTS } from '../critical-path/follow-path.ts';
import { nameIn } from '../findings/finding.ts';
import { keyOfLargest, percentOf } from '../groups.ts';
import { outermostFinder } from '../work/context.ts';
import { isCollective, Link } from './dependencies.ts';
import type { ReplayModel } from './model.ts';
import type { Outcome } from './predict.ts';

/** Time is added up by part and name. The first two accounts are for the lags of links. */
interface Accounts {
  all: { part: PathPart; name: number }[];
  byPiece: Int32Array;
}

const [LAUNCH, GAP] = [0, 1];
const knownAccounts = new WeakMap<ReplayModel, Accounts>();
const workLabels = labelTable(({ role }) => Number(isHostWork(role)));

function accountsOf({ loaded: { trace }, dependencies: { pieces } }: ReplayModel): Accounts {
  const all: Accounts['all'] = [
    { part: 'launch', name: NONE },
    { part: 'gap', name: NONE },
  ];
  const [names, outermostOf, byKey] = [
    nameIds(trace),
    outermostFinder(trace, workLabels(trace)),
    new Map<number, number>(),
  ];
  const byPiece = pieces.slice.view().map((slice) => {
    const part = isCollective(trace, slice)
      ? 'communication'
      : slice === NONE
        ? undefined
        : DEVICE_PARTS.get(trace.labelOf(slice).role);
    const named = part || outermostOf(slice) === NONE ? slice : outermostOf(slice);
    const label = named === NONE ? NONE : trace.slices.label.get(named);
    return remember(
      byKey,
      names[label] ?? NONE,
      () => all.push({ part: part ?? 'host', name: names[label] ?? NONE }) - 1,
    );
  });
  return { all, byPiece };
}

/** Follows the path back from the last end. */
function timeByAccount(
  { dependencies }: ReplayModel,
  { replayed, timed, factors }: Outcome,
  { all, byPiece }: Accounts,
) {
  const { timesNs, causes, kinds } = replayed;
  const [nodes, earlyEnds, pieceEnds] = [
    dependencies.nodes.view(),
    dependencies.earlyEnds.view(),
    dependencies.pieceEnds.view(),
  ];
  const [sums, piecesNs] = [new Float64Array(all.length), dependencies.pieces.ns];
  const firstNs = timed.reduce((ns, { startNs }) => Math.min(ns, startNs), Number.POSITIVE_INFINITY);
  let node = timed.reduce((a, b) => (b.endNs > a.endNs ? b : a)).last;
  for (let at = nodes.length - 1; at >= 0 && (timesNs[node] ?? firstNs) > firstNs; at--) {
    if (nodes[at] !== node) continue;
    const cause = causes[node] ?? NONE;
    let lagNs = cause === NONE ? 0 : (timesNs[node] ?? 0) - (timesNs[cause] ?? 0);
    const first = kinds[node] === Link.Own ? at && pieceEnds[at - 1] : earlyEnds[at];
    for (let piece = first ?? 0; piece < (pieceEnds[at] ?? 0); piece++) {
      const [account, ns] = [byPiece[piece] ?? 0, (piecesNs[piece] ?? 0) * (factors[piece] ?? 1)];
      sums[account] = (sums[account] ?? 0) + ns;
      lagNs -= ns;
    }
    // On a thread, only the wait for a worker can last longer than its pieces.
    const isOwn = kinds[node] === Link.Own && (first ?? 0) < (pieceEnds[at] ?? 0);
    const account = isOwn ? (byPiece[first ?? 0] ?? GAP) : kinds[node] === Link.Launch ? LAUNCH : GAP;
    if (lagNs > 0) sums[account] = (sums[account] ?? 0) + lagNs;
    node = cause;
  }
  return sums;
}

export function limitOf(model: ReplayModel, outcome: Outcome): Prediction['limit'] {
  const { trace } = model.loaded;
  const accounts = remember(knownAccounts, model, () => accountsOf(model));
  const sums = timeByAccount(model, outcome, accounts);
  const totals = new Map<PathPart, number>([['host', 0]]);
  for (const [at, { part }] of accounts.all.entries()) totals.set(part, (totals.get(part) ?? 0) + itemAt(sums, at));
  const part = keyOfLargest(totals) ?? 'host';
  const own = accounts.all.flatMap((one, at) => (one.part === part ? [[one.name, itemAt(sums, at)] as const] : []));
  const label = trace.labels[keyOfLargest(new Map(own)) ?? NONE];
  return {
    part,
    name: label && label.role !== Role.Step ? nameIn(trace, label) : '',
    percent: percentOf(
      totals.get(part) ?? 0,
      sums.reduce((a, b) => a + b, 0),
    ),
  };
}
