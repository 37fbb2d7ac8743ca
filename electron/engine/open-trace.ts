import { access } from 'node:fs/promises';
import { type AlignmentRequest, DEFAULT_ALIGNMENT } from '../protocol/sources.ts';
import type { TypedRange } from '../protocol/units.ts';
import type { Hints } from '../protocol/work.ts';
import { stepsNamed } from './analysis/devices/choose-steps.ts';
import { alignSources } from './analysis/ranks/align-sources.ts';
import { capturesOf } from './load/captures.ts';
import { loadTrace } from './load/load-trace.ts';
import type { ReadOptions } from './load/read-sources.ts';
import { describeError, TraceError } from './model/trace-error.ts';
import { Job } from './query/job.ts';
import { replaceSteps } from './query/mirrors.ts';
import { resolveRange } from './query/time-view.ts';
import type { LoadedTrace } from './store/loaded-trace.ts';

export interface OpenOptions extends ReadOptions {
  alignment?: AlignmentRequest;
  /** Limits `info`, SQL and exports to what overlaps this. */
  range?: TypedRange;
  hints?: Hints;
}

/** Loads files and folders as one trace, and puts its sources on one clock. */
export async function openTrace(
  paths: string[],
  { alignment = DEFAULT_ALIGNMENT, range, hints = {}, ...options }: OpenOptions = {},
): Promise<LoadedTrace> {
  const loaded = await loadTrace(paths, options);
  const { trace } = loaded;
  try {
    await applyHints(loaded, hints);
    await alignSources(loaded, alignment);
    trace.part = range && resolveRange(trace, range);
    return loaded;
  } catch (error) {
    await loaded.close();
    throw error;
  }
}

/** They take the place of all earlier hints. If it throws, nothing has changed. */
export async function applyHints(loaded: LoadedTrace, hints: Hints): Promise<void> {
  const { trace } = loaded;
  const { capture, stepBy } = hints;
  if (capture)
    await access(capture).catch((error) => {
      throw new TraceError(`the capture ${capture}: ${describeError(error)}`);
    });
  const steps = stepBy === undefined ? undefined : await stepsNamed(new Job(), trace, stepBy);
  if (steps || trace.chosenMirrors) replaceSteps(trace, steps);
  if (!loaded.captures || capture !== loaded.hints.capture) loaded.captures = () => capturesOf(loaded, capture);
  loaded.hints = hints;
}
