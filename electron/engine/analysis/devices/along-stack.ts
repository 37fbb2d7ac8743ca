import type { SliceId } from '../../../protocol/units.ts';
import { NONE } from '../../model/columns.ts';
import type { Trace } from '../../model/trace.ts';

/**
 * Makes a function that folds a slice's stack from the outside in, starting with NONE. Slices come mostly in time
 * order, so each lane's last result is remembered.
 */
export function alongStack(trace: Trace, fold: (outer: number, slice: SliceId) => number): (slice: SliceId) => number {
  const { parent, lane } = trace.slices;
  const [slices, results, missing]: [SliceId[], number[], SliceId[]] = [[], [], []];
  return (innermost) => {
    let slice = innermost;
    for (; slice !== NONE && slices[lane.get(slice)] !== slice; slice = parent.get(slice)) missing.push(slice);
    let result = slice === NONE ? NONE : (results[lane.get(slice)] ?? NONE);
    for (let inner = missing.pop(); inner !== undefined; inner = missing.pop()) {
      result = fold(result, inner);
      slices[lane.get(inner)] = inner;
      results[lane.get(inner)] = result;
    }
    return result;
  };
}
