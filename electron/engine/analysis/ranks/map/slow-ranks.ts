// Ranks whose own work takes longer than that of their peers, and the part of the work that does.
import { type Cause, nameRanks } from '../../../../protocol/rank-map.ts';
import { countOf, formatCount, formatPercent, type Nanoseconds } from '../../../../protocol/units.ts';
import { groupBy } from '../../../import/remember.ts';
import { itemAt } from '../../../model/columns.ts';
import { time } from '../../findings/finding.ts';
import { keyOfLargest } from '../../groups.ts';
import { lowMedian } from '../../median.ts';
import type { Grid, GridFigure, GridRow } from './grid.ts';
import type { Peers } from './peers.ts';
import type { TimeByName } from './rank-records.ts';

/** A rank is steadily slow if its median excess is this share of a step, and this many times the scatter of its peers'. */
const MIN_STEP_SHARE = 0.03;
const MIN_SCATTERS = 6;

/** A single step must stand out further, since some of a job's many cells always do by chance. */
const MIN_SCATTERS_OF_ONE_STEP = 10;

/** An outlier's excess is at least this share of the time of all its steps. */
export const MIN_TOTAL_SHARE = 0.02;

/** Fewer ranks do not show how much ranks scatter, so a single step's excess must then be this share of a usual step. */
const MIN_PEERS_FOR_SCATTER = 8;
const MIN_SHARE_AMONG_FEW = 0.5;

/** Ranks with one cause are named together if their excesses are within this ratio. */
const ALIKE_RATIO = 1.25;

/** A rank with this share more operations than its peers has more to do, and need not be slower. */
const MORE_WORK_SHARE = 0.02;

/** What is known of an outlier before the waits are followed. */
export interface Suspect {
  rows: GridRow[];
  cause: Cause;
  text: string;
  /** By step, for the steps in which it stands out. */
  excessNs: Map<number, Nanoseconds>;
}

const CAUSE_OF: Partial<Record<GridFigure, Cause>> = {
  computeNs: 'slow-rank',
  loaderNs: 'late-loader',
  otherHostNs: 'slow-host',
  exposedCopyNs: 'slow-copies',
};

export const sumOf = (values: Iterable<number>): number => [...values].reduce((sum, value) => sum + value, 0);

const inSteps = (count: number, all: number): string =>
  count < all ? `in ${formatCount(count)} of ${countOf(all, 'step')}` : all > 1 ? 'in every step' : 'in the one step';

/** One rank, the steps in which it stands out, and the figure that has at least half of its excess. */
interface SlowRank {
  row: GridRow;
  steps: number[];
  totalNs: Nanoseconds;
  figure: GridFigure;
}

export function findSlowRanks(grid: Grid, peers: Peers, isStaged: boolean): Suspect[] {
  const excessesOf = (row: GridRow) => row.spans.map(({ step }) => peers.excess('workNs', row, step));
  const steadyNs = peers.rows.map((row) => lowMedian(excessesOf(row)));
  const stepNs = lowMedian(grid.steps.map((_, step) => peers.usual('stepNs', step).typical));
  const isAmongFew = peers.rows.length < MIN_PEERS_FOR_SCATTER;
  const leastNs = MIN_STEP_SHARE * stepNs;
  const steadyBarNs = Math.max(leastNs, isAmongFew ? 0 : MIN_SCATTERS * lowMedian(steadyNs.map(Math.abs)));
  const barOf = (step: number) =>
    isAmongFew
      ? MIN_SHARE_AMONG_FEW * stepNs
      : Math.max(leastNs, MIN_SCATTERS_OF_ONE_STEP * peers.usual('workNs', step).scatter);
  const slow = peers.rows.flatMap((row, at): SlowRank[] => {
    const isSteady = itemAt(steadyNs, at) > steadyBarNs;
    const steps = row.spans
      .map(({ step }) => step)
      .filter((step) => peers.excess('workNs', row, step) > (isSteady ? leastNs : barOf(step)));
    const excessOf = (figure: GridFigure) => sumOf(steps.map((step) => peers.excess(figure, row, step)));
    const totalNs = excessOf('workNs');
    if (!steps.length || totalNs < MIN_TOTAL_SHARE * stepNs * row.spans.length) return [];
    const figure = keyOfLargest(new Map((Object.keys(CAUSE_OF) as GridFigure[]).map((key) => [key, excessOf(key)])));
    // The rest is idle time that the trace does not explain, such as a wait for a collective that it lacks.
    return figure && 2 * excessOf(figure) >= totalNs ? [{ row, steps, totalNs, figure }] : [];
  });
  const sets: SlowRank[][] = [];
  for (const alike of groupBy(
    slow.sort((a, b) => b.totalNs - a.totalNs),
    ({ figure, steps }) => `${figure} ${steps}`,
  ).values()) {
    let set: SlowRank[] = [];
    for (const one of alike) {
      if (!set[0] || set[0].totalNs > ALIKE_RATIO * one.totalNs) set = itemAt(sets, sets.push([]) - 1);
      set.push(one);
    }
  }
  return sets.map((set) => describeSlow(peers, set, isStaged));
}

/** `set` has the slowest rank first. */
function describeSlow(peers: Peers, set: SlowRank[], isStaged: boolean): Suspect {
  const { row, steps, figure } = itemAt(set, 0);
  const rows = set.map((one) => one.row).sort((a, b) => a.place - b.place);
  const excessOf = (key: GridFigure) =>
    sumOf(rows.flatMap((one) => steps.map((step) => peers.excess(key, one, step)))) / rows.length;
  const usualOf = (key: GridFigure) => sumOf(steps.map((step) => peers.usual(key, step).typical));
  const moreOps = excessOf('operations') / usualOf('operations');
  const cause = figure === 'computeNs' && moreOps > MORE_WORK_SHARE ? 'more-work' : (CAUSE_OF[figure] as Cause);
  const { device, kernels, onHost, steps: recorded } = row.record;
  const typical = peers.typicalBeside(row).record;
  const isOfKernels = figure === 'computeNs' && device !== undefined;
  // The times by name are of all steps, and say nothing of a part.
  const hasNames = row.spans.length === recorded.length && (figure === 'computeNs' || figure === 'otherHostNs');
  const lists: [TimeByName, TimeByName] = isOfKernels ? [kernels, typical.kernels] : [onHost, typical.onHost];
  const name = hasNames ? nameBehind(...lists, excessOf(figure)) : undefined;
  const verb = {
    'slow-rank': device === undefined ? 'works' : 'computes',
    'more-work': `runs ${formatPercent(100 * moreOps)} more operations, and computes`,
    'late-loader': 'waits for its DataLoader',
    'slow-host': 'waits for its host',
    'slow-copies': 'copies',
    'slow-link': 'transfers',
  }[cause];
  const [ownNs = 0, usualNs = 0] = [excessOf(figure) + usualOf(figure), usualOf(figure)].map((ns) => ns / steps.length);
  const against = `a typical rank${isStaged ? ' of its stage' : ''} takes ${usualNs ? time(usualNs) : 'no time'}`;
  const subject = `${rows.length > 1 ? 'Each of ' : ''}${nameRanks(rows)}`;
  const text = `${subject} ${verb} for ${time(ownNs)} ${inSteps(steps.length, row.spans.length)}, where ${against}.`;
  const excessNs = new Map(
    steps.map((step) => [step, Math.max(...rows.map((one) => peers.excess('workNs', one, step)))]),
  );
  return { rows, cause, text: name ? `${text} The difference is mostly in ${name}.` : text, excessNs };
}

/** The name that has half of an excess. A name that the other rank's list lacks took at most as long as its last. */
function nameBehind(own: TimeByName, usual: TimeByName, excessNs: Nanoseconds): string | undefined {
  const usualNs = new Map(usual);
  const isCut = usual.length >= own.length;
  const excess = new Map(
    own.map(([name, ns]) => [name, ns - (usualNs.get(name) ?? ((isCut && usual.at(-1)?.[1]) || 0))]),
  );
  const name = keyOfLargest(excess);
  return name !== undefined && 2 * (excess.get(name) ?? 0) >= excessNs ? name : undefined;
}
