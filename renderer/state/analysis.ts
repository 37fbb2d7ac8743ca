import { create } from 'zustand';
import type { Profile, StepChoice } from '../../electron/protocol/comparison.ts';
import type { SliceRef } from '../../electron/protocol/engine.ts';
import type { Evidence } from '../../electron/protocol/insights.ts';
import { type Compared, MAX_UPLOAD_BYTES } from '../../electron/protocol/shell.ts';
import type { TimeRange } from '../../electron/protocol/units.ts';
import { formatBytes } from '../../electron/protocol/units.ts';
import { jump } from './history.ts';
import { showTab } from './panels.ts';
import { startHighlight, useSearch } from './search.ts';
import { selectRange, selectSlice, selectStep, stepSelection, useSelection } from './selection.ts';
import { serverUrl } from './server-link.ts';
import { shell, showError } from './shell.ts';
import type { TraceSession } from './trace.ts';
import { currentEngine, onSessionChange, opensOnMemory, opensOnOverview } from './trace.ts';
import { raise, revealLane, useTracks } from './tracks.ts';
import { fitRange, rangeOf, useView } from './view.ts';

/** One of the views that Analysis.tsx lists, or the name of a declared analysis. */
export type AnalysisView = string;

export const GROUPINGS = {
  categories: 'Categories',
  kernels: 'Kernels',
  ops: 'Ops and shapes',
  annotations: 'Annotations',
  stacks: 'Flame graph',
};

export type Grouping = keyof typeof GROUPINGS;

export interface ChosenSteps {
  text: string;
  choice: StepChoice;
}

interface Analysis {
  view: AnalysisView;
  /** How device time is grouped. */
  grouping: Grouping;
  areCountersShown: boolean;
  /** The trace to compare with. It stays while others are opened, so that one baseline serves many runs. */
  other?: { name: string; profile: Profile; is: 'before' | 'after'; steps?: ChosenSteps };
  /** The open trace's steps that are compared. */
  steps?: ChosenSteps;
  /** Whether a file is on its way to the server. */
  isUploading?: boolean;
  /** How far the engine has come with long work. */
  fraction?: number;
}

export const useAnalysis = create<Analysis>(() => ({ view: 'overview', grouping: 'kernels', areCountersShown: false }));

/** A report of progress that no other follows was the last. */
const PROGRESS_LASTS_MS = 600;

/** The overview reads every rank, and the map only their summaries. */
const MIN_SOURCES_FOR_MAP = 32;

function firstViewOf(session: TraceSession): AnalysisView {
  const { sources, analyses } = session.overview;
  const hasMap = analyses.some(({ name, applies }) => name === 'rankSteps' && applies);
  if (hasMap && sources.length >= MIN_SOURCES_FOR_MAP) return 'rankSteps';
  return opensOnMemory(session) ? 'memory' : 'overview';
}

onSessionChange((session, before) => {
  useAnalysis.setState({ areCountersShown: false });
  if (session && !session.overview.isLive) session.engine.showMemoryTracks().catch(() => {});
  if (!session || session.isPreview || (session.path === before?.path && !before.isPreview)) return;
  useAnalysis.setState({ view: firstViewOf(session), grouping: 'kernels', steps: undefined });
  if (opensOnOverview(session)) showTab('analysis');
});

let progressTimer: ReturnType<typeof setTimeout> | undefined;

export function onWorked(fraction: number): void {
  useAnalysis.setState({ fraction });
  clearTimeout(progressTimer);
  progressTimer = setTimeout(() => useAnalysis.setState({ fraction: undefined }), PROGRESS_LASTS_MS);
}

export function showAnalysis(view: AnalysisView): void {
  useAnalysis.setState({ view });
  showTab('analysis');
}

/** Dims all but the slices behind a figure, and goes to the largest. */
export async function showEvidence(title: string, evidence: Evidence, { goesThere = true } = {}): Promise<void> {
  const highlight = startHighlight(title);
  const found = await currentEngine()?.highlight(evidence);
  if (!found || useSearch.getState().highlight !== highlight) return;
  useSearch.setState(({ version }) => ({ highlight: { title, arrows: found.arrows, evidence }, version: version + 1 }));
  raise(found.tracks);
  if (found.slice === undefined) return;
  if (!goesThere) {
    const details = await currentEngine()?.details(found.slice);
    if (details && useSelection.getState().range?.step !== undefined)
      useTracks.setState({ scrollTarget: details.slice });
    return;
  }
  await selectSlice(found.slice, { reveal: !found.range, showDetails: false });
  const slice = useSelection.getState().details?.slice;
  if (!found.range || slice?.id !== found.slice) return;
  const { startNs, endNs } = found.range;
  // What ends a gap lies just after it.
  const untilNs = Math.max(endNs, Math.min(rangeOf(slice).startNs, 2 * endNs - startNs));
  jump(() => fitRange({ startNs, endNs: untilNs }));
  revealLane(slice);
}

/** From the selected step, or else from the edge of the view. */
export function moveToStep(direction: 1 | -1): void {
  stepSelection(async () => {
    const { range } = useSelection.getState();
    const view = useView.getState();
    const fromNs = range?.step === undefined ? (direction > 0 ? view.startNs : view.endNs) : range.startNs;
    const step = await currentEngine()?.adjacentStep(fromNs, direction, range?.step);
    if (step) goToStep(step);
    return undefined;
  });
}

export function goToStep(step: SliceRef): void {
  selectStep(step);
  jump(() => fitRange(rangeOf(step)));
  revealLane(step);
}

export async function toggleLaunchCounters(): Promise<void> {
  const areCountersShown = !useAnalysis.getState().areCountersShown;
  useAnalysis.setState({ areCountersShown });
  if ((await currentEngine()?.showLaunchCounters(areCountersShown)) !== 0 || !areCountersShown) return;
  useAnalysis.setState({ areCountersShown: false });
  showError('Nothing to show', 'This trace has no launches that wait in a queue, and no copies with a size.');
}

export async function chooseOtherSteps(steps?: ChosenSteps): Promise<void> {
  const profile = await shell.chooseStepsToCompare(steps?.choice);
  if (profile) useAnalysis.setState(({ other }) => ({ other: other && { ...other, profile, steps } }));
}

export async function chooseOther(what: Compared): Promise<void> {
  const chosen = await shell.chooseToCompare(what);
  if (!chosen) return;
  useAnalysis.setState({ other: { ...chosen, is: 'before' } });
  showAnalysis('compare');
}

/** In a browser, the trace to compare with goes to the server first. */
export async function uploadOther(file: File): Promise<void> {
  const title = `Cannot compare with ${file.name}`;
  if (file.size > MAX_UPLOAD_BYTES)
    return showError(
      title,
      `An upload takes up to ${formatBytes(MAX_UPLOAD_BYTES)}. Give a larger trace to \`warpline serve --compare\`.`,
    );
  useAnalysis.setState({ isUploading: true });
  const cause = await fetch(serverUrl(await shell.reserveUpload(file.name)), { method: 'PUT', body: file }).then(
    (response) => response.text(),
    () => 'The upload broke off.',
  );
  useAnalysis.setState({ isUploading: false });
  if (cause) showError(title, cause.trim());
  else await chooseOther('uploaded');
}

export function goToRepetition(range: TimeRange): void {
  selectRange(range, { showStatistics: false });
  jump(() => fitRange(range));
}
