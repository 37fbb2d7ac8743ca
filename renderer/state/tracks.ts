import { create } from 'zustand';
import type { SliceRef, TrackGroup, TrackInfo } from '../../electron/protocol/engine.ts';
import type { Arrangement } from '../../electron/protocol/stored.ts';
import type { TrackId } from '../../electron/protocol/units.ts';
import { onSessionChange, useTrace } from './trace.ts';

/** A thread with Python frames and more lanes than this starts with them folded away. */
const DEEP_LANES = 12;

export const NO_ARRANGEMENT: Arrangement = { pinned: [], hidden: [], collapsed: {}, folded: {}, order: {} };

export type LanePlace = Pick<SliceRef, 'track' | 'lane' | 'foldedLane'>;

export interface Tracks {
  arrangement: Arrangement;
  filter: string;
  showDuplicates: boolean;
  /** The keys of hidden or filtered tracks and groups that are shown while a slice of theirs is selected. */
  unhidden: string[];
  /** The keys of tracks that are shown among the pinned ones while a highlight lasts. */
  raised: string[];
  /** The keys of threads that start collapsed because the first device would be out of view. */
  crowding: string[];
  /** The timeline scrolls here each time it is set. */
  scrollTarget?: LanePlace;
}

export const useTracks = create<Tracks>(() => ({
  arrangement: NO_ARRANGEMENT,
  filter: '',
  showDuplicates: false,
  unhidden: [],
  raised: [],
  crowding: [],
}));

onSessionChange(() => useTracks.setState(useTracks.getInitialState(), true));

export function rearrange(change: (arrangement: Arrangement) => Partial<Arrangement>): void {
  useTracks.setState(({ arrangement }) => ({ arrangement: { ...arrangement, ...change(arrangement) } }));
}

export function isFolded({ folded }: Arrangement, track: TrackInfo): boolean {
  return Boolean(track.folded?.lanes) && (folded[track.key] ?? track.lanes > DEEP_LANES);
}

export const isAlwaysZero = ({ values }: TrackInfo): boolean => values?.min === 0 && values.max === 0;

/** Derived rows, sleeping threads, counters that stay 0, many memory objects, deep samples, and deep threads of nothing but Python. */
function startsCollapsed(track: TrackInfo): boolean {
  const { kind, isAsleep, folded, holdsMemory, lanes } = track;
  if (kind === 'derived' || isAsleep || isAlwaysZero(track)) return true;
  return (folded?.lanes === 0 || holdsMemory === true || kind === 'samples') && lanes > DEEP_LANES;
}

export const isCollapsed = ({ arrangement, crowding }: Tracks, item: TrackInfo | TrackGroup): boolean =>
  arrangement.collapsed[item.key] ?? ('kind' in item && (startsCollapsed(item) || crowding.includes(item.key)));

export function setCollapsed(items: (TrackInfo | TrackGroup)[], value: boolean): void {
  rearrange(({ collapsed }) => ({
    collapsed: { ...collapsed, ...Object.fromEntries(items.map(({ key }) => [key, value])) },
  }));
}

export function setFolded({ key }: TrackInfo, value: boolean): void {
  rearrange(({ folded }) => ({ folded: { ...folded, [key]: value } }));
}

export function togglePinned({ key }: TrackInfo): void {
  rearrange(({ pinned }) => ({
    pinned: pinned.includes(key) ? pinned.filter((other) => other !== key) : [...pinned, key],
  }));
}

export function hide({ key }: TrackInfo | TrackGroup): void {
  useTracks.setState({ unhidden: [] });
  rearrange(({ hidden, pinned }) => ({
    hidden: [...new Set([...hidden, key])],
    pinned: pinned.filter((other) => other !== key),
  }));
}

/** In the user's order. What that does not list keeps its own, after the rest. */
export function inOrder<Item extends { key: string }>(items: Item[], keys: string[] | undefined): Item[] {
  const places = new Map(keys?.map((key, place) => [key, place]));
  return keys
    ? items.toSorted((a, b) => (places.get(a.key) ?? keys.length) - (places.get(b.key) ?? keys.length))
    : items;
}

/** The list that a row can move within: the pinned tracks, the groups, or one group's tracks. */
export type Siblings = 'pinned' | 'groups' | TrackGroup;

/** Puts an item where another is now. */
export function move(within: Siblings, key: string, targetKey: string): void {
  const moved = (keys: string[]) => keys.filter((other) => other !== key).toSpliced(keys.indexOf(targetKey), 0, key);
  rearrange(({ pinned, order }) => {
    if (within === 'pinned') return { pinned: moved(pinned) };
    const list = within === 'groups' ? '' : within.key;
    const items: { key: string }[] =
      within === 'groups' ? (useTrace.getState().session?.overview.groups ?? []) : within.tracks;
    return { order: { ...order, [list]: moved(inOrder(items, order[list]).map((item) => item.key)) } };
  });
}

export const describeIds = ({ life }: TrackInfo): string =>
  life ? `system id ${life.systemId} · sequence ${life.sequence} · index ${life.index} · handle ${life.handle}` : '';

export function matchesFilter(filter: string, group: TrackGroup, track: TrackInfo): boolean {
  const text = `${group.name} ${group.detail} ${track.name} ${describeIds(track)}`.toLowerCase();
  return (
    filter
      .toLowerCase()
      .split(',')
      .some((part) => part.trim() && text.includes(part.trim())) || !filter.trim()
  );
}

/** Shows these tracks side by side at the top, in place of those that were raised before. */
export function raise(ids: TrackId[]): void {
  const { tracks } = useTrace.getState().session ?? {};
  const raised = ids.flatMap((id) => tracks?.get(id)?.track.key ?? []);
  if (raised.length || useTracks.getState().raised.length) useTracks.setState({ raised });
}

/** Undoes whatever keeps a slice from being seen, and scrolls to it. */
export function revealLane(slice: LanePlace): void {
  const { track, group } = useTrace.getState().session?.tracks.get(slice.track) ?? {};
  if (!track || !group) return;
  const { arrangement, showDuplicates } = useTracks.getState();
  const isPinned = arrangement.pinned.includes(track.key);
  const blockers = isPinned ? [track] : [track, group];
  setCollapsed(
    blockers.filter((item) => isCollapsed(useTracks.getState(), item)),
    false,
  );
  if (slice.foldedLane === undefined && isFolded(arrangement, track)) setFolded(track, false);
  useTracks.setState({
    unhidden: blockers.map(({ key }) => key),
    showDuplicates: showDuplicates || track.kind === 'duplicates',
    scrollTarget: slice,
  });
}
