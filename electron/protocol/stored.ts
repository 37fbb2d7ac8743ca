// What users keep between runs. Every later release must read these, so fields are only ever added.
import { type Activity, DEFAULT_ACTIVITIES, DEFAULT_LIMIT } from './recording.ts';
import type { Nanoseconds, TimeRange } from './units.ts';
import type { Peaks } from './work.ts';

export interface Settings {
  theme: 'system' | 'light' | 'dark';
  colorBy: 'name' | 'role' | 'category' | 'stream';
  allFlows: boolean;
  autoReload: boolean;
  /** Whether a plain drag pans. With Shift it does the other thing: it selects. */
  dragPans: boolean;
  headerPx: number;
  panelPlace: 'auto' | 'below' | 'beside';
  /** While the panel's height and width are the defaults, its size suits the trace and the window. */
  panelPx: number;
  panelWidthPx: number;
  /** The user's own figures, by the model of a device. */
  peaks: Record<string, Peaks>;
}

export const DEFAULT_SETTINGS: Settings = {
  theme: 'system',
  colorBy: 'name',
  allFlows: false,
  autoReload: false,
  dragPans: false,
  headerPx: 250,
  panelPx: 240,
  panelPlace: 'auto',
  panelWidthPx: 680,
  peaks: {},
};

/** A named time, or a named range if it has a length. Times count from the start of the trace. */
export interface Marker {
  name: string;
  startNs: Nanoseconds;
  endNs: Nanoseconds;
  /** In a trace of several files: the file that it moves with, and where that file started for these times. */
  anchor?: { source: string; startNs: Nanoseconds };
}

/** How the user has arranged tracks and groups, by their keys. What is not listed is as it starts. */
export interface Arrangement {
  pinned: string[];
  hidden: string[];
  collapsed: Record<string, boolean>;
  /** Whether a thread's Python frames are folded away. */
  folded: Record<string, boolean>;
  /** The order of each group's tracks, and under the empty key that of the groups. */
  order: Record<string, string[]>;
}

/** What comes back when the same trace is opened again. */
export interface Notes {
  /** From the start of the trace. Missing for the whole of it. */
  view?: TimeRange;
  markers: Marker[];
  arrangement: Arrangement;
}

/** The Record dialog, as it was typed. */
export interface RecordForm {
  program: string;
  arguments: string;
  folder: string;
  /** A line of NAME=value for each variable. */
  environment: string;
  activities: Activity[];
  delay: string;
  duration: string;
  limit: string;
  startsPaused: boolean;
  /** Names with commas between. */
  counters?: string;
  kernels?: string;
  isSinglePass?: boolean;
  /** Empty for the default. */
  sampleRate: string;
}

export const EMPTY_RECORD_FORM: RecordForm = {
  program: '',
  arguments: '',
  folder: '',
  environment: '',
  activities: DEFAULT_ACTIVITIES,
  delay: '',
  duration: '',
  limit: DEFAULT_LIMIT,
  startsPaused: false,
  sampleRate: '',
};

/** Makes in `theirs` the changes that turned `known` into `mine`, so that no window undoes another's. */
export function mergeMarkers(theirs: Marker[], known: Marker[], mine: Marker[]): Marker[] {
  const keyOf = ({ name, startNs, endNs }: Marker) => `${startNs} ${endNs} ${name}`;
  const [inTheirs, inKnown, inMine] = [new Set(theirs.map(keyOf)), new Set(known.map(keyOf)), new Set(mine.map(keyOf))];
  return [
    ...mine.filter((marker) => inTheirs.has(keyOf(marker)) || !inKnown.has(keyOf(marker))),
    ...theirs.filter((marker) => !inMine.has(keyOf(marker)) && !inKnown.has(keyOf(marker))),
  ].sort((a, b) => a.startNs - b.startNs);
}

/** The part of the notes that several windows change side by side. */
export type SharedNotes = Pick<Notes, 'markers' | 'arrangement'>;

/** The same as `mergeMarkers`, for pinned, hidden, collapsed, folded and ordered tracks. */
export function mergeArrangements(theirs: Arrangement, known: Arrangement, mine: Arrangement): Arrangement {
  const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
  const keys = (list: 'pinned' | 'hidden') =>
    isSame(known[list], mine[list])
      ? theirs[list]
      : [
          ...mine[list].filter((key) => theirs[list].includes(key) || !known[list].includes(key)),
          ...theirs[list].filter((key) => !mine[list].includes(key) && !known[list].includes(key)),
        ];
  const values = <Value>(of: (arrangement: Arrangement) => Record<string, Value>) => {
    const isChanged = ([key]: [string, Value]) => !isSame(of(known)[key], of(mine)[key]);
    return Object.fromEntries([
      ...Object.entries(of(theirs)).filter((entry) => !isChanged(entry)),
      ...Object.entries(of(mine)).filter(isChanged),
    ]);
  };
  return {
    pinned: keys('pinned'),
    hidden: keys('hidden'),
    collapsed: values(({ collapsed }) => collapsed),
    folded: values(({ folded }) => folded),
    order: values(({ order }) => order),
  };
}
