import { type AnalysisInfo, holdsFractions, holdsText } from '../../protocol/analysis.ts';
import { snakeCase } from '../../protocol/sql.ts';
import type { Trace } from '../model/trace.ts';
import { TraceError } from '../model/trace-error.ts';
import { pathByName } from './critical-path/path-listing.ts';
import { blockingCalls } from './devices/blocking-calls.ts';
import { timeByAnnotation, timeByCategory, timeByKernel, timeByOp } from './devices/device-time.ts';
import { idleBlame } from './devices/idle-blame.ts';
import { launchesByName } from './devices/launches.ts';
import { busiestThreads, deviceBreakdowns, findings, warnings } from './findings/overview.ts';
import { outOfMemory } from './memory/allocator-state.ts';
import { memoryAtPeak, memoryBySteps, memoryPeaks } from './memory/memory-use.ts';
import { bandwidth } from './ranks/bandwidth.ts';
import { collectives, timeByRank } from './ranks/collective-listing.ts';
import { rankGroups, rankOutliers, rankSteps } from './ranks/map/map-listings.ts';
import { functions } from './samples/functions.ts';
import { counterStatistics } from './statistics/counters.ts';
import { statistics } from './statistics/statistics.ts';
import { moduleTree, timeByModule } from './work/modules.ts';
import { roofline } from './work/roofline.ts';
import { inference, stepsInWindow } from './work/step-listing.ts';

/** In the order of the report. */
export const ANALYSES = [
  findings,
  warnings,
  rankOutliers,
  rankGroups,
  rankSteps,
  deviceBreakdowns,
  busiestThreads,
  stepsInWindow,
  inference,
  idleBlame,
  functions,
  blockingCalls,
  timeByCategory,
  timeByKernel,
  timeByOp,
  roofline,
  timeByModule,
  moduleTree,
  timeByAnnotation,
  launchesByName,
  memoryPeaks,
  outOfMemory,
  memoryAtPeak,
  memoryBySteps,
  counterStatistics,
  pathByName,
  timeByRank,
  collectives,
  bandwidth,
  statistics,
];

type Declared = (typeof ANALYSES)[number];

export function analysisNamed(name: string): Declared {
  const analysis = ANALYSES.find((one) => one.name === name);
  if (!analysis) throw new TraceError(`there is no analysis "${name}"`);
  return analysis;
}

export function describeAnalysis(
  { name, title, noun, whenEmpty, columns, sortedBy, appliesTo }: Declared,
  trace?: Trace,
): AnalysisInfo {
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
    applies: !trace || (appliesTo?.(trace) ?? true),
    sort: { column, descending: shown[column]?.[2] !== 'time' },
    sqlTable: `report_${snakeCase(name)}`,
    sqlColumns: Object.fromEntries(sqlColumns),
  };
}
