import { create } from 'zustand';
import type { Selection } from '../../electron/protocol/analysis.ts';
import type { CounterSample, Relation, SliceDetails, SliceRef } from '../../electron/protocol/engine.ts';
import type { SliceId, TimeRange, TrackId } from '../../electron/protocol/units.ts';
import { jump } from './history.ts';
import { detailsRaiser, showTab, usePanels } from './panels.ts';
import { currentEngine, isSameTrace, onSessionChange, onSessionUpdate, useTrace } from './trace.ts';
import { revealLane, useTracks } from './tracks.ts';
import { rangeOf, revealRange, stopFollowing, useView } from './view.ts';

interface Selected {
  details?: SliceDetails;
  /** A counter's sample, which is selected in place of a slice. */
  sample?: CounterSample;
  /** It stays while slices are picked from its tables. */
  range?: Selection;
  /** If the range is a step's. */
  stepName?: string;
  stepTrack?: TrackId;
  /** The range while it is being dragged out. Only the timeline shows it. */
  draft?: Selection;
  /** What was chosen last. */
  latest?: 'slice' | 'sample' | 'range';
}

export const useSelection = create<Selected>(() => ({}));

/** Replies can overtake each other, and only the last request counts. */
let lastRequest = 0;

export function clearSelection(): void {
  lastRequest++;
  useSelection.setState({}, true);
  useTracks.setState({ unhidden: [] });
}

// A range or a step outlives a reload of the same text, and a dead engine.
onSessionChange((session, before) => {
  const { range, stepName, stepTrack } = useSelection.getState();
  clearSelection();
  if (range && isSameTrace(session, before)) useSelection.setState({ range, stepName, stepTrack, latest: 'range' });
});

export function selectRange(range: Selection, { showStatistics = true } = {}): void {
  lastRequest++;
  useSelection.setState({ range, latest: 'range' }, true);
  if (showStatistics && !['flame', 'kernels', 'analysis'].includes(usePanels.getState().tab)) showTab('statistics');
}

export function selectStep(step: SliceRef): void {
  lastRequest++;
  const rank = useTrace.getState().session?.tracks.get(step.track)?.group.rank;
  const stepName = rank ? `${rank.title} · ${step.name}` : step.name;
  useSelection.setState(
    { range: { ...rangeOf(step), step: step.id }, stepName, stepTrack: step.track, latest: 'range' },
    true,
  );
}

// A step, or a range on one rank's tracks, moves when that rank gets another offset. The view follows a range in sight.
onSessionUpdate((session, before) => {
  const { range, stepTrack } = useSelection.getState();
  const ids = stepTrack === undefined ? (range?.tracks ?? []) : [stepTrack];
  const [source, ...others] = new Set(ids.map((id) => session.tracks.get(id)?.group.rank?.source));
  if (!range || source === undefined || others.length) return;
  const [startNs = 0, wasNs = 0] = [session, before].map(({ overview }) => overview.sourceStarts.get(source));
  if (startNs === wasNs) return;
  const move = (span: TimeRange) => ({ startNs: span.startNs + startNs - wasNs, endNs: span.endNs + startNs - wasNs });
  const view = useView.getState();
  useSelection.setState({ range: { ...range, ...move(range) } });
  // The view gets its new bounds first.
  if (range.startNs < view.endNs && range.endNs > view.startNs) queueMicrotask(() => revealRange(move(range)));
});

export async function selectSlice(
  slice: SliceId,
  { reveal = true, showDetails = true, raiseDetails = detailsRaiser() } = {},
): Promise<void> {
  const request = ++lastRequest;
  const details = await currentEngine()?.details(slice);
  if (request !== lastRequest || !details) return;
  if (showDetails && details.isStep && !Number.isNaN(details.slice.startNs)) selectStep(details.slice);
  useSelection.setState({ details, sample: undefined, latest: 'slice' });
  if (showDetails) raiseDetails();
  if (reveal) revealSlice(details.slice);
}

export function selectSample(
  sample: CounterSample,
  { reveal = true, showDetails = true, raiseDetails = detailsRaiser() } = {},
): void {
  lastRequest++;
  useSelection.setState({ sample, details: undefined, latest: 'sample' });
  if (showDetails) raiseDetails();
  if (!reveal) return;
  jump(() => revealRange({ startNs: sample.timeNs, endNs: sample.timeNs }));
  revealLane({ track: sample.track, lane: 0, foldedLane: 0 });
}

export function moveToSample(direction: 1 | -1): void {
  stepSelection(async () => {
    const { sample } = useSelection.getState();
    const next = sample && (await currentEngine()?.sample(sample.track, sample.position + direction));
    if (next) selectSample(next);
    return undefined;
  });
}

// A sample moves with its rank's offset, and goes with a computed track that is taken away.
onSessionUpdate(async ({ engine, tracks }) => {
  const { sample } = useSelection.getState();
  if (!sample) return;
  const fresh = tracks.has(sample.track) ? await engine.sample(sample.track, sample.position) : undefined;
  if (useSelection.getState().sample === sample) useSelection.setState({ sample: fresh });
});

// A slice of a live recording can end, move to another lane or get its device work after it was selected.
let isRefreshing = false;
onSessionUpdate(async ({ engine, overview }) => {
  const { details } = useSelection.getState();
  if (!details || (isRefreshing && overview.isLive)) return;
  isRefreshing = true;
  const startedAt = performance.now();
  const fresh = await engine.details(details.slice.id);
  if (useSelection.getState().details?.slice.id === fresh.slice.id && engine === currentEngine())
    useSelection.setState({ details: fresh });
  await new Promise((resolve) => setTimeout(resolve, 10 * (performance.now() - startedAt)));
  isRefreshing = false;
});

function revealSlice(slice: SliceRef): void {
  if (Number.isNaN(slice.startNs)) return;
  stopFollowing();
  jump(() => revealRange(rangeOf(slice)));
  revealLane(slice);
}

/** The time of whatever was selected last. */
export function selectedTime(): TimeRange | undefined {
  const { details, sample, range, latest } = useSelection.getState();
  if (latest === 'sample' && sample) return { startNs: sample.timeNs, endNs: sample.untilNs ?? sample.timeNs };
  return latest === 'slice' && details && !Number.isNaN(details.slice.startNs) ? rangeOf(details.slice) : range;
}

/** A track of whatever was selected last. */
export function selectedTrack(): TrackId | undefined {
  const { details, sample, range, stepTrack, latest } = useSelection.getState();
  if (latest === 'sample') return sample?.track;
  return latest === 'slice' ? details?.slice.track : (stepTrack ?? range?.tracks?.[0]);
}

let steps = Promise.resolve();
let waitingSteps = 0;

/** Each step starts from where the last one ended, however fast the keys come. A held key builds up no backlog. */
export function stepSelection(find: (from: SliceId | undefined) => Promise<SliceId | undefined> | undefined): void {
  if (waitingSteps > 3) return;
  waitingSteps++;
  steps = steps.then(async () => {
    const slice = await find(useSelection.getState().details?.slice.id);
    if (slice !== undefined) await selectSlice(slice);
    waitingSteps--;
  });
}

// A step that waited on an engine that has gone would hold up all later ones.
onSessionChange(() => {
  steps = Promise.resolve();
  waitingSteps = 0;
  isRefreshing = false;
});

export function selectRelative(relation: Relation): void {
  stepSelection((from) => (from === undefined ? undefined : currentEngine()?.relative(from, relation)));
}
