import type { TrackGroup, TrackInfo } from '../../electron/protocol/engine.ts';
import type { TrackId } from '../../electron/protocol/units.ts';

export const RULER_PX = 26;
export const LANE_PX = 18;
const GROUP_PX = 24;
const COUNTER_PX = 44;
const TRACK_PADDING_PX = 3;

interface Extent {
  key: string;
  topPx: number;
  heightPx: number;
  group: TrackGroup;
}

export interface TrackRow extends Extent {
  kind: 'track';
  track: TrackInfo;
}

export type Row = TrackRow | (Extent & { kind: 'group' });

/** Where groups and tracks stand, from the top of what scrolls. */
export class Rows {
  readonly all: Row[] = [];
  readonly byTrack = new Map<TrackId, TrackRow>();
  heightPx = 0;

  constructor(groups: TrackGroup[], isShown: (track: TrackInfo) => boolean) {
    groups.forEach((group, index) => {
      this.add({ kind: 'group', key: `group ${index}`, group, topPx: this.heightPx, heightPx: GROUP_PX });
      for (const track of group.tracks.filter(isShown)) {
        const heightPx = track.kind === 'counter' ? COUNTER_PX : track.lanes * LANE_PX + 2 * TRACK_PADDING_PX;
        this.add({ kind: 'track', key: `track ${track.id}`, group, track, topPx: this.heightPx, heightPx });
      }
    });
  }

  /** The rows that reach into a range of heights. */
  between(topPx: number, bottomPx: number): Row[] {
    let low = 0;
    let high = this.all.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      const row = this.all[middle] as Row;
      if (row.topPx + row.heightPx <= topPx) low = middle + 1;
      else high = middle;
    }
    while ((this.all[high]?.topPx ?? Number.POSITIVE_INFINITY) <= bottomPx) high++;
    return this.all.slice(low, high);
  }

  private add(row: Row): void {
    this.all.push(row);
    if (row.kind === 'track') this.byTrack.set(row.track.id, row);
    this.heightPx += row.heightPx;
  }
}

export const laneTopPx = (row: TrackRow, lane: number): number => row.topPx + TRACK_PADDING_PX + lane * LANE_PX;

/** The nearest lane, so that a track's padding counts as part of it. */
export const laneAt = (row: TrackRow, yPx: number): number =>
  Math.max(0, Math.min(row.track.lanes - 1, Math.floor((yPx - laneTopPx(row, 0)) / LANE_PX)));
