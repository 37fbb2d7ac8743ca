// A still picture of the timeline, from the same tiles that the window draws.
import type { TrackGroup, TrackInfo } from '../../../protocol/engine.ts';
import { PART_KEYS } from '../../../protocol/insights.ts';
import { BUCKETS_PER_TILE, type Tile, tileStartNs } from '../../../protocol/tiles.ts';
import type { TimeRange, TrackId } from '../../../protocol/units.ts';
import { ComputedTracks, isComputed } from '../../analysis/computed-tracks.ts';
import type { Job } from '../../query/job.ts';
import { layOutTracks } from '../../query/layout.ts';
import { buildTile } from '../../query/tiles.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';

export const PICTURE_PX = 960;

const MAX_GROUPS = 8;
const MAX_TRACKS_A_GROUP = 4;
const MAX_LANES = 5;

/** Of a group's tracks, this many are looked at to find the busiest. */
const MAX_CANDIDATES = 32;

/** From this width on, a span has edges of its own. */
const MIN_BOX_PX = 3;

/** `value` is a place in `KERNEL_CATEGORIES`, or in a device's strip a place in `PART_KEYS`. */
export interface Box {
  leftPx: number;
  widthPx: number;
  value: number;
  /** Missing where the box stands for many narrow slices. */
  name?: string;
}

export interface Picture {
  groups: { name: string; strip: Box[]; tracks: { name: string; lanes: Box[][] }[] }[];
  /** How many tracks the trace has besides. */
  omitted: number;
}

/** A tile, and the pixel at which each of its buckets starts. */
interface Placed {
  tile: Tile;
  xOf(bucket: number): number;
}

/** The busiest tracks of the first groups. */
export async function pictureOf(job: Job, loaded: LoadedTrace, range: TimeRange): Promise<Picture> {
  const computed = new ComputedTracks(loaded);
  const nsPerPx = Math.max(1, range.endNs - range.startNs) / PICTURE_PX;
  const zoom = Math.max(0, Math.floor(Math.log2(nsPerPx)));
  const tilesOf = async (track: TrackId): Promise<Placed[]> => {
    const placed = [];
    const indexOf = (timeNs: number) => Math.floor(timeNs / 2 ** zoom / BUCKETS_PER_TILE);
    for (let index = indexOf(range.startNs); index <= indexOf(range.endNs); index++) {
      const key = { track, band: 0, zoom, index };
      const xOf = (bucket: number) => (tileStartNs(key) - range.startNs + bucket * 2 ** zoom) / nsPerPx;
      placed.push({ tile: isComputed(track) ? await computed.tile(key) : buildTile(loaded.trace, key), xOf });
      await job.takeTurns();
    }
    return placed;
  };

  const all = computed.addTo(layOutTracks(loaded.trace));
  const groups: Picture['groups'] = [];
  for (const { name, busyTrack, tracks } of chooseGroups(all)) {
    const drawn = [];
    for (const track of tracks.filter(isWorthDrawing).slice(0, MAX_CANDIDATES)) {
      const { id, lanes: count } = track.folded?.lanes ? track.folded : track;
      const tiles = await tilesOf(id);
      const lanes = Array.from({ length: Math.min(count, MAX_LANES) }, (_, lane) => laneBoxes(tiles, lane));
      drawn.push({ name: track.name, lanes: lanes.filter((boxes) => boxes.length) });
    }
    const busyPx = ({ lanes }: { lanes: Box[][] }) => lanes.flat().reduce((sum, { widthPx }) => sum + widthPx, 0);
    const busiest = drawn.toSorted((a, b) => busyPx(b) - busyPx(a)).slice(0, MAX_TRACKS_A_GROUP);
    const shown = drawn.filter((track) => track.lanes.length && busiest.includes(track));
    if (shown.length)
      groups.push({ name, strip: busyTrack ? stripBoxes(await tilesOf(busyTrack)) : [], tracks: shown });
  }
  const countIn = (list: { tracks: unknown[] }[]) => list.reduce((sum, { tracks }) => sum + tracks.length, 0);
  return { groups, omitted: countIn(all) - countIn(groups) };
}

const isWorthDrawing = ({ kind, isAsleep, holdsMemory }: TrackInfo) =>
  !['counter', 'derived', 'duplicates', 'states'].includes(kind) && !isAsleep && !holdsMemory;

/** Devices get half the room, however many processes come before them. */
function chooseGroups(groups: TrackGroup[]): TrackGroup[] {
  const drawable = groups.filter(({ tracks }) => tracks.some(isWorthDrawing));
  const devices = drawable.filter(({ busyTrack }) => busyTrack).slice(0, MAX_GROUPS / 2);
  const chosen = new Set(
    [...new Set([...devices, ...drawable.filter(({ busyTrack }) => !busyTrack)])].slice(0, MAX_GROUPS),
  );
  return drawable.filter((group) => chosen.has(group));
}

const clamp = (xPx: number) => Math.max(0, Math.min(PICTURE_PX, xPx));

function laneBoxes(tiles: Placed[], lane: number): Box[] {
  const wide = new Map<number, Box>();
  const [values, largest] = [new Int8Array(PICTURE_PX).fill(-1), new Float32Array(PICTURE_PX).fill(-1)];
  for (const { tile, xOf } of tiles) {
    if (tile.kind !== 'slices') continue;
    const end = tile.laneOffsets[lane + 1] ?? 0;
    for (let span = tile.laneOffsets[lane] ?? end; span < end; span++) {
      const [left, right] = [xOf(tile.left[span] ?? 0), xOf(tile.right[span] ?? 0)];
      const [slice = 0, value = 0] = [tile.slice[span], tile.category[span]];
      if (right < 0 || left >= PICTURE_PX) continue;
      if (right - left >= MIN_BOX_PX) {
        // A slice can continue from the tile before.
        const leftPx = wide.get(slice)?.leftPx ?? clamp(left);
        wide.set(slice, {
          leftPx,
          widthPx: clamp(right) - leftPx,
          value,
          name: tile.names[tile.name[span] ?? -1] ?? '',
        });
        continue;
      }
      for (let x = Math.floor(clamp(left)); x < clamp(Math.max(right, Math.floor(left) + 1)); x++) {
        if (right - left > (largest[x] ?? 0)) [values[x], largest[x]] = [value, right - left];
      }
    }
  }
  return [...runsOf(values), ...wide.values()];
}

/** Each pixel has the part that takes most of its time. */
function stripBoxes(tiles: Placed[]): Box[] {
  const parts = PART_KEYS.length;
  const sums = Array.from({ length: PICTURE_PX }, () => new Float32Array(parts));
  for (const { tile, xOf } of tiles) {
    if (tile.kind !== 'busy') continue;
    tile.shares.forEach((share, at) => {
      const bucket = Math.floor(at / parts);
      for (
        let x = Math.round(clamp(xOf(bucket)));
        x < Math.max(Math.round(clamp(xOf(bucket + 1))), Math.round(xOf(bucket)) + 1);
        x++
      ) {
        const pixel = sums[x];
        if (pixel) pixel[at % parts] = (pixel[at % parts] ?? 0) + share;
      }
    });
  }
  return runsOf(Int8Array.from(sums, (pixel) => (pixel.some(Boolean) ? pixel.indexOf(Math.max(...pixel)) : -1)));
}

/** Neighbouring pixels with one value become one box. A pixel of -1 is empty. */
function runsOf(values: Int8Array): Box[] {
  const boxes: Box[] = [];
  values.forEach((value, x) => {
    const last = boxes.at(-1);
    if (last && value >= 0 && value === values[x - 1]) last.widthPx++;
    else if (value >= 0) boxes.push({ leftPx: x, widthPx: 1, value });
  });
  return boxes;
}
