// Ranks whose own work takes longer than that of their peers, and the part of the work that does.
import type { Cause } from '../../../../protocol/rank-map.ts';
import { countOf, formatCount, formatPercent, type Nanoseconds } from '../../../../protocol/units.ts';
import { time } from '../../findings/finding.ts';
import { keyOfLargest } from '../../groups.ts';
import type { Grid, GridFigure, GridRow } from './grid.ts';
import type { Peers } from './peers.ts';
import type { TimeByName } from './rank-records.ts';

/** A rank stands out in a step if its excess is this share of the step, and this many times its peers' scatter. */
const MIN_STEP_SHARE = 0.03;
const MIN_SCATTERS = 6;

/** An outlier's excess is at least this share of the time of all its steps. */
export const MIN_TOTAL_SHARE = 0.02;

/** Fewer ranks do not show how much ranks scatter, so a rank must then stand out in most steps. */
const MIN_PEERS_FOR_ONE_STEP = 8;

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

export const inSteps = (count: number, all: number): string =>
  count < all ? `in ${formatCount(count)} of ${countOf(all, 'step')}` : all > 1 ? 'in every step' : 'in the one step';

export function findSlowRanks(grid: Grid, peers: Peers, isStaged: boolean): Suspect[] {
  return peers.rows.flatMap((row) => {
    const excessNs = new Map<number, Nanoseconds>();
    for (const { step } of row.spans) {
      const ns = peers.excess('workNs', row, step);
      const bar = Math.max(
        MIN_STEP_SHARE * peers.usual('stepNs', step).typical,
        MIN_SCATTERS * peers.usual('workNs', step).scatter,
      );
      if (ns > bar) excessNs.set(step, ns);
    }
    const [steps, totalNs] = [[...excessNs.keys()], sumOf(excessNs.values())];
    const isSteady = 2 * steps.length > row.spans.length || peers.rows.length >= MIN_PEERS_FOR_ONE_STEP;
    if (!steps.length || !isSteady || totalNs < MIN_TOTAL_SHARE * grid.mean('stepNs', row) * row.spans.length)
      return [];
    const excessOf = (figure: GridFigure) => sumOf(steps.map((step) => peers.excess(figure, row, step)));
    const figure = keyOfLargest(new Map((Object.keys(CAUSE_OF) as GridFigure[]).map((key) => [key, excessOf(key)])));
    // The rest is idle time that the trace does not explain, such as a wait for a collective that it lacks.
    if (!figure || 2 * excessOf(figure) < totalNs) return [];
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
    const [ownNs = 0, usualNs = 0] = [excessOf(figure) + usualOf(figure), usualOf(figure)].map(
      (ns) => ns / steps.length,
    );
    const against = `a typical rank${isStaged ? ' of its stage' : ''} takes ${usualNs ? time(usualNs) : 'no time'}`;
    const text = `${row.name} ${verb} for ${time(ownNs)} ${inSteps(steps.length, row.spans.length)}, where ${against}.`;
    return { rows: [row], cause, text: name ? `${text} The difference is mostly in ${name}.` : text, excessNs };
  });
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
