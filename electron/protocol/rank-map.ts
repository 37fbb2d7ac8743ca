// A job's ranks against its steps. `docs/clusters.md` defines each figure.
import { PARTS } from './insights.ts';
import { countOf, formatCount, formatDuration, type Nanoseconds, type SliceId, type TimeRange } from './units.ts';

/** What the map can show of one rank in one step. */
export const MAP_FIGURES = {
  workNs: 'Own work',
  stepNs: 'Step time',
  waitNs: 'Waiting for ranks',
  bubbleNs: 'Pipeline bubble',
  transferNs: 'Transfers',
  loaderNs: 'Waiting for the loader',
  ...PARTS,
} as const;

export type MapFigure = keyof typeof MAP_FIGURES;

export const MAP_KEYS = Object.keys(MAP_FIGURES) as MapFigure[];

/** The figures by the names that the command line gives them, such as `waiting-for-host`. */
export const MAP_FLAGS: Record<string, MapFigure> = Object.fromEntries(
  MAP_KEYS.map((key) => [key.slice(0, -2).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`), key]),
);

export interface MapRank {
  /** Such as "Rank 3". A rank with several devices has a row for each, with the device's name. */
  name: string;
  /** What the names of its groups of tracks start with. */
  title: string;
  rank?: number;
  /** The place of a rank that does the same work, and is nearest to the median. */
  typical: number;
}

export const CAUSES = {
  'slow-rank': 'Slow rank',
  'more-work': 'More work',
  'late-loader': 'Late loader',
  'slow-host': 'Slow host',
  'slow-copies': 'Slow copies',
  'slow-link': 'Slow link',
} as const;

export type Cause = keyof typeof CAUSES;

export interface Outlier {
  name: string;
  cause: Cause;
  text: string;
  /** The places of its ranks. There are several if they are slow alike, or share a slow link. */
  places: number[];
  /** How much longer than a typical rank it takes, over all steps. */
  excessNs: Nanoseconds;
  /** The steps in which it stands out, and the place of the worst. */
  steps: number;
  worstStep: number;
  /** That step, on its first rank. */
  slice: SliceId;
  /** The waits of all other ranks that lead back to it, and how many ranks those are. */
  causedWaitNs: Nanoseconds;
  ranksHeldUp: number;
}

/** The figures are the means of a step. */
export interface AlikeRanks extends Record<'stepNs' | 'workNs' | 'waitNs' | 'bubbleNs' | 'transferNs', Nanoseconds> {
  name: string;
  ranks: number;
  /** From 0, in a job with a pipeline. */
  stage?: number;
  /** The place of its first rank. */
  first: number;
}

export interface RankMap {
  ranks: MapRank[];
  /** Each from the first rank's start of the step to the last rank's end. */
  steps: ({ number: number } & TimeRange)[];
  /** By rank and then by step. A cell is -1 if the rank lacks the step. A figure that is 0 throughout is left out. */
  figures: Partial<Record<MapFigure, number[]>>;
  outliers: Outlier[];
  groups: AlikeRanks[];
  sentences: string[];
}

export const NO_MAP = 'The map needs two ranks or more, with steps. Any annotation can be made the step.';

export const describeOutlier = ({
  text,
  causedWaitNs,
  ranksHeldUp,
}: Pick<Outlier, 'text' | 'causedWaitNs' | 'ranksHeldUp'>): string =>
  ranksHeldUp
    ? `${text} This holds up ${countOf(ranksHeldUp, 'other rank')}, by ${formatDuration(causedWaitNs / ranksHeldUp, 1)}${ranksHeldUp > 1 ? ' each' : ''} over all steps.`
    : text;

const MAX_RUNS = 6;

/** Such as "Ranks 0–63, 65, 70–127". */
export function nameRanks(ranks: Pick<MapRank, 'name' | 'rank'>[]): string {
  const [first, second] = ranks;
  if (!first || !second) return first?.name ?? '';
  if (ranks.some(({ name, rank }) => name !== `Rank ${rank}`))
    return `${first.name} and ${ranks.length > 2 ? `${formatCount(ranks.length - 1)} more` : second.name}`;
  const runs: [from: number, to: number][] = [];
  for (const { rank = 0 } of ranks) {
    const last = runs.at(-1);
    if (last?.[1] === rank - 1) last[1] = rank;
    else runs.push([rank, rank]);
  }
  const listed = runs.slice(0, MAX_RUNS).map(([from, to]) => (from === to ? from : `${from}–${to}`));
  const more = runs.slice(MAX_RUNS).reduce((sum, [from, to]) => sum + to - from + 1, 0);
  return `Ranks ${listed.join(', ')}${more ? ` and ${formatCount(more)} more` : ''}`;
}

/** The smallest and the largest cell. */
export function extentOf(cells: number[]): [least: number, most: number] {
  const most = cells.reduce((a, b) => Math.max(a, b), 0);
  return [cells.reduce((least, cell) => (cell < 0 ? least : Math.min(least, cell)), most), most];
}

/** Of the ranks that share one of `columns` columns, the place of the rank with the largest cell, so that no outlier is lost. */
export function rankInColumn(map: RankMap, cells: number[], step: number, column: number, columns: number): number {
  const [from = 0, to = 0] = [column, column + 1].map((edge) => Math.floor((edge * map.ranks.length) / columns));
  const cellOf = (place: number) => cells[place * map.steps.length + step] ?? -1;
  let best = from;
  for (let place = from + 1; place < to; place++) if (cellOf(place) > cellOf(best)) best = place;
  return best;
}
