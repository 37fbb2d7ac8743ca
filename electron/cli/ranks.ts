// `warpline ranks`: the heat map of a job and its outliers, without the analyses that read every rank.

import { rankGroups } from '../engine/analysis/ranks/map/map-listings.ts';
import { summarizeWaits } from '../engine/analysis/ranks/map/named-stragglers.ts';
import { rankMap } from '../engine/analysis/ranks/map/rank-map.ts';
import { TraceError } from '../engine/model/trace-error.ts';
import { Job } from '../engine/query/job.ts';
import { boundsOf, moved, wholeOf } from '../engine/query/outline.ts';
import { describeRanks } from '../protocol/insights.ts';
import {
  describeOutlier,
  extentOf,
  MAP_FIGURES,
  MAP_FLAGS,
  type MapFigure,
  type RankMap,
  rankInColumn,
} from '../protocol/rank-map.ts';
import { formatCount, formatDuration } from '../protocol/units.ts';
import { printJson } from './json-output.ts';
import { type LoadFlags, withTrace } from './load.ts';
import { printable } from './terminal.ts';
import { printSections, sentences, textTable } from './text-table.ts';

interface Options extends LoadFlags {
  map: string;
  top?: number;
  json?: boolean;
}

const SHADES = '·░▒▓█';
const COLUMNS = 64;
const MAX_STEP_LINES = 40;

export async function ranks(paths: string[], options: Options): Promise<void> {
  const { map, waits } = await withTrace(paths, options, async (loaded) => {
    const { trace } = loaded;
    const [job, selection] = [new Job(), trace.part ?? wholeOf(trace)];
    const found = await rankMap(job, loaded, selection);
    if (!found.ranks.length)
      throw new TraceError('it needs two ranks or more, with steps; --step-by makes any annotation the step');
    const originNs = boundsOf(trace)?.startNs ?? 0;
    const steps = found.steps.map((step) => ({ ...step, ...moved(step, -originNs) }));
    return { map: { ...found, steps }, waits: await summarizeWaits(job, loaded, selection) };
  });
  if (options.json) return printJson({ ...map, waits });
  const { top = 10 } = options;
  const figure = MAP_FLAGS[options.map] as MapFigure;
  const more = ({ length }: unknown[]) => (length > top ? [`  and ${formatCount(length - top)} more`] : []);
  const groups = map.groups
    .slice(0, top)
    .map((group) =>
      rankGroups.columns.map(([key]) =>
        key === 'bubbleNs' && !map.figures.bubbleNs ? '' : (group[key as 'name'] ?? ''),
      ),
    );
  const columns = rankGroups.columns.map(([, title, type]) => ({ title, type }));
  printSections([
    [
      'Ranks that stand out',
      [...sentences([...map.outliers.slice(0, top).map(describeOutlier), ...map.sentences]), ...more(map.outliers)],
    ],
    [
      'Collectives',
      waits.stragglers || waits.doubt || (waits.matched && !map.outliers.length)
        ? sentences([describeRanks(waits)])
        : [],
    ],
    [`${MAP_FIGURES[figure]}, by step and rank`, heatLines(map, map.figures[figure])],
    [rankGroups.title, [...textTable(columns, groups), ...more(map.groups)]],
  ]);
}

function heatLines(map: RankMap, cells: number[] | undefined): string[] {
  if (!cells) return ['  None, in any rank or step.'];
  const [least, most] = extentOf(cells);
  const columns = map.ranks.length < COLUMNS ? Math.floor(COLUMNS / map.ranks.length) * map.ranks.length : COLUMNS;
  const shadeOf = (ns = -1) =>
    ns < 0 ? ' ' : SHADES[Math.round(((SHADES.length - 1) * (ns - least)) / (most - least || 1))];
  const lines = map.steps.slice(0, MAX_STEP_LINES).map(({ number }, step) => {
    const places = Array.from({ length: columns }, (_, column) => rankInColumn(map, cells, step, column, columns));
    return `${String(number).padStart(8)}  ${places.map((place) => shadeOf(cells[place * map.steps.length + step])).join('')}`;
  });
  const [first = '', last = ''] = [map.ranks[0], map.ranks.at(-1)].map((rank) => printable(rank?.name ?? ''));
  const left = map.steps.length - MAX_STEP_LINES;
  return [
    `    Step  ${first} ${last.padStart(columns - first.length - 1)}`,
    ...lines,
    ...(left > 0 ? [`  and ${formatCount(left)} more; choose steps with --from and --to`] : []),
    `  From ${SHADES[0]} ${formatDuration(least, 1)} to ${SHADES.at(-1)} ${formatDuration(most, 1)}.${columns < map.ranks.length ? ' A column shows the largest of its ranks.' : ''}`,
  ];
}
