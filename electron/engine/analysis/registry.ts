import { type AnalysisInfo, holdsFractions, holdsText } from '../../protocol/analysis.ts';
import { snakeCase } from '../../protocol/sql.ts';
import { TraceError } from '../model/trace-error.ts';
import { pathByName } from './critical-path/path-listing.ts';
import { blockingCalls } from './devices/blocking-calls.ts';
import { timeByAnnotation, timeByCategory, timeByKernel, timeByOp } from './devices/device-time.ts';
import { idleBlame } from './devices/idle-blame.ts';
import { launchesByName } from './devices/launches.ts';
import { stepsInWindow } from './devices/steps.ts';
import { busiestThreads, deviceBreakdowns, findings, warnings } from './findings/overview.ts';
import { collectives, timeByRank } from './ranks/collective-listing.ts';
import { counterStatistics } from './statistics/counters.ts';
import { statistics } from './statistics/statistics.ts';

/** In the order of the report. */
export const ANALYSES = [
  findings,
  warnings,
  deviceBreakdowns,
  busiestThreads,
  stepsInWindow,
  idleBlame,
  blockingCalls,
  timeByCategory,
  timeByKernel,
  timeByOp,
  timeByAnnotation,
  launchesByName,
  counterStatistics,
  pathByName,
  timeByRank,
  collectives,
  statistics,
];

type Declared = (typeof ANALYSES)[number];

export function analysisNamed(name: string): Declared {
  const analysis = ANALYSES.find((one) => one.name === name);
  if (!analysis) throw new TraceError(`there is no analysis "${name}"`);
  return analysis;
}

export function describeAnalysis({ name, title, noun, whenEmpty, columns, sortedBy }: Declared): AnalysisInfo {
  const shown = columns.filter(([, heading]) => heading);
  const column = shown.findIndex(([key]) => key === sortedBy);
  const sqlColumns = columns.map(([key, , type]) => [
    snakeCase(key),
    holdsText({ type }) ? 'VARCHAR' : holdsFractions({ type }) ? 'DOUBLE' : 'BIGINT',
  ]);
  return {
    name,
    title,
    noun,
    whenEmpty,
    sort: { column, descending: shown[column]?.[2] !== 'time' },
    sqlTable: `report_${snakeCase(name)}`,
    sqlColumns: Object.fromEntries(sqlColumns),
  };
}
