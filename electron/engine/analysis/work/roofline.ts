import type { Nanoseconds } from '../../../protocol/units.ts';
import { countOf, formatNumber, formatPercent } from '../../../protocol/units.ts';
import type { Peaks, RooflineRow } from '../../../protocol/work.ts';
import { isMatrixKind, readableShape } from '../../../protocol/work.ts';
import { readableName } from '../../dialects/names.ts';
import { HOW_TO_RECORD_SHAPES } from '../../dialects/work/models.ts';
import { clipName } from '../../query/names.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import { devicesOf } from '../devices/devices.ts';
import type { Row } from '../groups.ts';
import { modelledLabels } from './context.ts';
import { peakFor, peaksOf, ratesOf } from './rates.ts';
import { replayLabels } from './replays.ts';
import { type CallGroup, HOST_MODEL, hasShapes, workDone } from './work-done.ts';

export const roofline = declareAnalysis({
  name: 'roofline',
  title: 'Work against time',
  noun: 'row',
  whenEmpty: 'No op here has a model of its work.',
  columns: [
    ['name', 'Op', 'name'],
    ['shortShape', 'Input shapes', 'name'],
    ['type', 'Type', 'text'],
    ['calls', 'Calls', 'count'],
    ['totalNs', 'Time', 'duration'],
    ['lostNs', 'Lost', 'duration'],
    ['tflops', 'TFLOP/s', 'rate'],
    ['flopsPercent', 'Of peak', 'percent'],
    ['gbPerS', 'GB/s', 'rate'],
    ['bandwidthPercent', 'Of peak', 'percent'],
    ['bound', 'Limit', 'text'],
    ['shape', '', 'text'],
    ['kind', '', 'text'],
    ['flops', '', 'number'],
    ['bytes', '', 'bytes'],
    ['model', '', 'text'],
    ['peakTflops', '', 'number'],
    ['peakGbPerS', '', 'number'],
  ],
  sortedBy: 'lostNs',
  appliesTo: (trace) => modelledLabels(trace).includes(1) || replayLabels(trace).includes(1),
  async rows({ loaded, shared }: Question) {
    const rows = (await shared(workDone)).groups.flatMap((one) => rooflineRow(loaded, one) ?? []);
    return rows.sort(({ fields: a }, { fields: b }) => (b.lostNs ?? -1) - (a.lostNs ?? -1) || b.totalNs - a.totalNs);
  },
  preface: async (question, rows) => ({
    sentences: await explain(
      question,
      rows.map(({ fields }) => fields),
    ),
  }),
  compared: [
    { figure: 'tflops', nameOf: ({ name, shape, kind }) => (isMatrixKind(kind) ? `${name} ${shape}` : undefined) },
    { figure: 'gbPerS', nameOf: ({ name, shape, kind }) => (isMatrixKind(kind) ? undefined : `${name} ${shape}`) },
  ],
});

/** The roofline allows an op the longer of two times: its FLOPs at the peak for its type, and its bytes at the memory's. */
export function rooflineRow(
  loaded: LoadedTrace,
  { facts, model, type, work, calls, group }: CallGroup,
): Row<RooflineRow> | undefined {
  const { totalNs } = group;
  if (!work || !facts.model || !totalNs) return undefined;
  const {
    name,
    shape,
    model: { kind },
  } = facts;
  const { peaks } = peaksOf(loaded, model);
  const [peakTflops, peakGbPerS] = [peakFor(peaks, kind, type), peaks['gb/s']];
  const sum = { flops: work.flops && calls * work.flops, bytes: calls * work.bytes };
  const computeNs = isMatrixKind(kind) ? (sum.flops ?? 0) / 1000 / (peakTflops ?? Number.NaN) : 0;
  const memoryNs = sum.bytes / (peakGbPerS ?? Number.NaN);
  const allowedNs = Math.max(computeNs, memoryNs);
  const limit = !Number.isNaN(allowedNs) && {
    lostNs: Math.max(0, Math.round(totalNs - allowedNs)),
    bound: computeNs > memoryNs ? ('compute' as const) : ('memory' as const),
  };
  const rates = ratesOf(sum, totalNs, peakTflops, peakGbPerS);
  const inputs = { shape, shortShape: readableShape(shape), type };
  const fields = { name, ...inputs, kind, calls, totalNs, ...limit, ...rates, ...sum, model, peakTflops, peakGbPerS };
  return { fields, shortName: clipName(readableName(name)), group };
}

/** A smaller share of the time is not worth a sentence. */
const TRIFLE = 0.01;

async function explain({ job, loaded, trace, shared }: Question, rows: RooflineRow[]): Promise<string[]> {
  const { groups, isOnHost, allNs, uncapturedNs, hasCaptures } = await shared(workDone);
  const share = (ns: number) => formatPercent((100 * ns) / allNs);
  const sentences = [];
  if (rows.length && isOnHost)
    sentences.push('There is no device work, so the times are those of the ops on the host.');
  else if (rows.length) sentences.push(describeWhole(rows, allNs));
  if (!isOnHost && !devicesOf(trace).length)
    sentences.push('The ops launch device work that was not recorded, so they have no rates.');
  if (groups.length && !rows.length && !(await hasShapes(job, loaded)))
    sentences.push(`The ops have no shapes. ${HOW_TO_RECORD_SHAPES}`);
  if (uncapturedNs > TRIFLE * allNs && modelledLabels(trace).includes(1))
    sentences.push(
      hasCaptures
        ? `${share(uncapturedNs)} of the device time is in graphs that no one capture fits.`
        : `${share(uncapturedNs)} of the device time is in graphs. Give a trace of their capture (--capture) to get their ops.`,
    );
  for (const model of new Set(rows.map((row) => row.model)))
    sentences.push(
      describePeaks(
        loaded,
        model,
        rows.filter((row) => row.model === model),
      ),
    );
  return sentences;
}

function describeWhole(rows: RooflineRow[], allNs: Nanoseconds): string {
  const sumOf = (some: RooflineRow[], key: 'totalNs' | 'flops') => some.reduce((sum, row) => sum + (row[key] ?? 0), 0);
  const matrix = rows.filter(({ kind }) => isMatrixKind(kind));
  const [matrixNs, opening] = [
    sumOf(matrix, 'totalNs'),
    `${formatPercent((100 * sumOf(rows, 'totalNs')) / allNs)} of the device time has a model`,
  ];
  if (!matrixNs) return `${opening}.`;
  const tflops = formatNumber(sumOf(matrix, 'flops') / matrixNs / 1000, 3);
  return `${opening}, and ${formatPercent((100 * matrixNs) / allNs)} is in modelled matrix products, attention and convolutions, at ${tflops} TFLOP/s.`;
}

function describePeaks(loaded: LoadedTrace, model: string, rows: RooflineRow[]): string {
  const { peaks, source } = peaksOf(loaded, model);
  const name = model === HOST_MODEL ? 'the CPU' : model || 'a device that the trace does not name';
  const types = [...new Set(rows.flatMap(({ kind, type }) => (isMatrixKind(kind) ? (type ?? []) : [])))];
  const missing = [...types, 'gb/s'].filter((key) => !peaks[key as keyof Peaks]);
  const give = `Give ${missing.length > 1 ? 'them' : 'it'} with --peaks ${missing.map((key) => `${key}=…`).join()}.`;
  if (!source) return `No peaks are known for ${name}, so the ops are in the order of their time. ${give}`;
  const used = [
    ...types.flatMap((type) =>
      missing.includes(type) ? [] : `${formatNumber(peaks[type as keyof Peaks] ?? 0)} TFLOP/s in ${type}`,
    ),
    ...(peaks['gb/s'] ? [`${formatNumber(peaks['gb/s'])} GB/s`] : []),
  ];
  const above = rows.filter(({ flopsPercent = 0 }) => flopsPercent > 100).length;
  return [
    used.length ? `Peaks of ${name}, from ${source}: ${used.join(', ')}.` : [],
    missing.length ? `No peak is known for ${missing.join(' or ')}. ${give}` : [],
    above
      ? `${countOf(above, 'row')} cannot be right: a rate above the peak means less work than the model has, or a wrong peak.`
      : [],
  ]
    .flat()
    .join(' ');
}
