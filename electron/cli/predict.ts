import { Insights } from '../engine/analysis/insights.ts';
import { Job } from '../engine/query/job.ts';
import { wholeOf } from '../engine/query/outline.ts';
import { type Change, describeLimit, describePrediction, describeReplay, type Preset } from '../protocol/prediction.ts';
import { printJson } from './json-output.ts';
import { type LoadFlags, withTrace } from './load.ts';
import { printSections, sentences } from './text-table.ts';

interface Options extends LoadFlags {
  scale?: [what: string, factor: number][];
  remove?: string[];
  preset?: Preset[];
  rank?: number;
  json?: boolean;
}

export async function predict(
  paths: string[],
  { scale = [], remove = [], preset = [], rank, json, ...flags }: Options,
): Promise<void> {
  const changes: Change[] = [
    ...scale.map(([what, factor]): Change => ({ target: { kind: 'named', what }, factor, rank })),
    ...remove.map((what): Change => ({ target: { kind: 'named', what }, factor: 0, isRemoval: true, rank })),
    ...preset.map((one): Change => ({ target: { kind: 'preset', preset: one }, factor: 1, rank })),
  ];
  const { prediction } = await withTrace(paths, flags, (loaded) =>
    new Insights(loaded).predict(new Job(), loaded.trace.part ?? wholeOf(loaded.trace), changes),
  );
  if (json) return printJson(prediction);
  printSections([
    ['Prediction', sentences([describePrediction(prediction), describeLimit(prediction)])],
    ['What it rests on', sentences([describeReplay(prediction), ...prediction.assumptions])],
  ]);
}
