import type { Selection } from '../../../protocol/analysis.ts';
import type { Job } from '../../query/job.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { buildGraph } from './build-graph.ts';
import { followPath } from './follow-path.ts';
import { findEnd } from './path-end.ts';
import type { CriticalPath } from './path-ledger.ts';
import { pathWindowOf } from './path-window.ts';

/** The chain of slices that a window's end waited for, back to its start. docs/critical-path.md gives its edges. */
export async function findCriticalPath(job: Job, loaded: LoadedTrace, selection: Selection): Promise<CriticalPath> {
  const window = await pathWindowOf(job, loaded.trace, selection);
  const { graph, host } = await buildGraph(job, loaded, window);
  return followPath(job, graph, host, window, findEnd(graph.members, host, window));
}
