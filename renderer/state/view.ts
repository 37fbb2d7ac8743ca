import { create } from 'zustand';
import type { SliceRef } from '../../electron/protocol/engine.ts';
import type { Nanoseconds, TimeRange } from '../../electron/protocol/units.ts';
import { pointer } from './pointer.ts';
import { onSessionChange, onSessionUpdate } from './trace.ts';

/** At the deepest zoom, a nanosecond is about a hundred pixels wide. */
const MIN_SPAN_NS = 10;
const MARGIN = 0.01;

/** A slice narrower than this share of the view is zoomed to when it is revealed. */
const MIN_REVEALED_SHARE = 1 / 300;

const FIRST_FOLLOWED_NS = 5e9;

interface View extends TimeRange {
  bounds: TimeRange;
  /** While the view follows a live recording, how much of its end it shows. */
  followedNs?: Nanoseconds;
}

/** The time in view. It changes every frame, so the timeline subscribes to it outside React. */
export const useView = create<View>(() => ({ startNs: 0, endNs: 1, bounds: { startNs: 0, endNs: 1 } }));

onSessionChange((session) => {
  if (!session) return;
  const { bounds, isLive } = session.overview;
  useView.setState({ bounds, ...limitsOf(bounds), followedNs: undefined });
  if (isLive) follow(FIRST_FOLLOWED_NS);
});

onSessionUpdate(({ overview: { bounds, isLive } }) => {
  const { followedNs } = useView.getState();
  useView.setState({ bounds });
  if (followedNs && !isLive) showRange(wholeView());
  else if (followedNs && !pointer.isDown) follow(followedNs);
});

/** Keeps the newest events in view, until the view is put anywhere else. */
export function follow(spanNs: Nanoseconds): void {
  const limits = wholeView();
  const followedNs = Math.max(MIN_SPAN_NS, spanNs);
  const endNs = Math.min(limits.endNs, useView.getState().bounds.endNs + followedNs * MARGIN);
  useView.setState({ startNs: Math.max(limits.startNs, endNs - followedNs), endNs, followedNs });
}

export function stopFollowing(): void {
  if (useView.getState().followedNs) useView.setState({ followedNs: undefined });
}

function limitsOf({ startNs, endNs }: TimeRange): TimeRange {
  const marginNs = Math.max((endNs - startNs) * MARGIN, MIN_SPAN_NS);
  return { startNs: startNs - marginNs, endNs: endNs + marginNs };
}

/** Shows a span with `anchorNs` at `anchorShare` of the width, as nearly as the limits allow. */
function place(anchorNs: Nanoseconds, anchorShare: number, wantedSpanNs: Nanoseconds): void {
  const limits = wholeView();
  // Far from the origin, doubles are too coarse for the deepest zoom.
  const minSpanNs = Math.max(MIN_SPAN_NS, Math.abs(anchorNs) * Number.EPSILON * 256);
  const spanNs = Math.min(Math.max(wantedSpanNs, minSpanNs), limits.endNs - limits.startNs);
  const startNs = Math.max(limits.startNs, Math.min(anchorNs - anchorShare * spanNs, limits.endNs - spanNs));
  useView.setState({ startNs, endNs: startNs + spanNs, followedNs: undefined });
}

/** A factor above 1 zooms in. The time at `anchorShare` of the width stays put, or else the newest. */
export function zoomBy(factor: number, anchorShare = 0.5): void {
  const { startNs, endNs, followedNs } = useView.getState();
  if (followedNs) follow((endNs - startNs) / factor);
  else place(startNs + anchorShare * (endNs - startNs), anchorShare, (endNs - startNs) / factor);
}

export function panBy(share: number): void {
  const { startNs, endNs } = useView.getState();
  place(startNs + share * (endNs - startNs), 0, endNs - startNs);
}

export const wholeView = (): TimeRange => limitsOf(useView.getState().bounds);

export function showRange({ startNs, endNs }: TimeRange): void {
  place(startNs, 0, endNs - startNs);
}

/** Puts a time in the middle, and zooms in if the view is too wide for that to say much. */
export function goTo(timeNs: Nanoseconds): void {
  const { startNs, endNs } = useView.getState();
  const whole = wholeView();
  const roomNs = 2 * Math.min(timeNs - whole.startNs, whole.endNs - timeNs);
  place(timeNs, 0.5, Math.min(endNs - startNs, roomNs, (whole.endNs - whole.startNs) / 10));
}

export function centerOn(timeNs: Nanoseconds): void {
  const { startNs, endNs } = useView.getState();
  place(timeNs, 0.5, endNs - startNs);
}

export function fitRange({ startNs, endNs }: TimeRange): void {
  place((startNs + endNs) / 2, 0.5, (endNs - startNs) * 1.25);
}

/** An unfinished slice is drawn to the end of the trace. */
export function rangeOf({ startNs, durNs }: SliceRef): TimeRange {
  return { startNs, endNs: Math.min(startNs + durNs, useView.getState().bounds.endNs) };
}

/** Changes the view as little as it takes for a range to be seen. */
export function revealRange({ startNs, endNs }: TimeRange): void {
  const view = useView.getState();
  const spanNs = view.endNs - view.startNs;
  const durNs = endNs - startNs;
  if (durNs > 0 && durNs < spanNs * MIN_REVEALED_SHARE) place((startNs + endNs) / 2, 0.5, durNs * 12);
  else if (endNs < view.startNs || startNs > view.endNs)
    place(startNs, 0.5 - Math.min(0.4, durNs / spanNs / 2), spanNs);
}
