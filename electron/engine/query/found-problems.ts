import type { Problem } from '../../protocol/engine.ts';
import type { SliceId } from '../../protocol/units.ts';
import { itemAt } from '../model/columns.ts';
import { PROBLEMS, type ProblemKind, type ProblemLog } from '../model/problems.ts';
import { positionOf, sourceIdOf } from '../model/source.ts';
import type { Trace } from '../model/trace.ts';
import { doubtsAbout } from './source-doubts.ts';

/** The problems that all sources had on the way in, and those that a later batch could undo. */
export class FoundProblems {
  private readonly logs: ProblemLog[];

  constructor(private readonly trace: Trace) {
    this.logs = trace.sources.map(({ problems }) => problems.copy());
  }

  add(kind: ProblemKind, record: number, slice?: SliceId): void {
    itemAt(this.logs, sourceIdOf(record)).add(kind, { byte: positionOf(record), slice });
  }

  addSlice(kind: ProblemKind, slice: SliceId): void {
    this.add(kind, this.trace.slices.record.get(slice), slice);
  }

  /** In the catalogue's order, which puts the worst first. */
  list(): Problem[] {
    const { sources, skipped } = this.trace;
    const isOfMany = sources.length > 1 || skipped.length > 0;
    const kind = 'unreadable-file';
    const failures = skipped.flatMap(({ name, reason, isFailure }) =>
      isFailure ? { kind, ...PROBLEMS[kind], count: 1, first: { file: name, excerpt: reason } } : [],
    );
    const found = this.trace.sourcesInOrder.flatMap(({ id, name, hasBytePositions }) =>
      itemAt(this.logs, id)
        .list()
        .map(({ first, ...problem }): Problem => {
          const file = isOfMany ? name : undefined;
          return { ...problem, first: first && { ...first, file, byte: hasBytePositions ? first.byte : undefined } };
        }),
    );
    const doubts = Array.from(doubtsAbout(this.trace), ([doubt, { name }]) => ({
      kind: doubt,
      ...PROBLEMS[doubt],
      count: 1,
      first: { file: name },
    }));
    const all: Problem[] = [...failures, ...found, ...doubts];
    return Object.keys(PROBLEMS).flatMap((wanted) => {
      const same = all.filter((problem) => problem.kind === wanted);
      return same[0] ? { ...same[0], count: same.reduce((sum, { count }) => sum + count, 0) } : [];
    });
  }
}
