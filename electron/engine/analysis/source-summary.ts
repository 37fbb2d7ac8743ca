// The parts of a source's summary that an analysis makes. Its totals are facts of its segment (query/source-fact.ts).

import type { Source } from '../model/source.ts';
import type { Job } from '../query/job.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';

/**
 * Declares plain data about one source, which is worked out at first use and stored as a supplement. `compute` must give
 * it in the source's own terms, which hold in any trace: times without the shift, and slices and tracks counted from 0.
 * Its name must tell apart all that the user can choose and that changes it.
 */
export function sourceSummary<Value>(
  nameOf: (loaded: LoadedTrace) => string,
  compute: (job: Job, loaded: LoadedTrace, source: Source) => Promise<Value>,
): (job: Job, loaded: LoadedTrace, source: Source) => Promise<Value> {
  const known = new WeakMap<Source, { state: string; value: Value }>();
  return async (job, loaded, source) => {
    const { trace, supplements } = loaded;
    // Only a draft changes.
    const [name, generation] = [nameOf(loaded), source.sealed ? 0 : trace.generation];
    const [last, state] = [known.get(source), `${generation} ${name}`];
    if (last?.state === state) return last.value;
    const build = () => compute(job, loaded, source);
    const stored = supplements?.read<Value>(source, name) ?? (await supplements?.make(source, name, build));
    stored?.shelf.close();
    const value = stored ? stored.manifest : await build();
    known.set(source, { state, value });
    return value;
  };
}
