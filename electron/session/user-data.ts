import { homedir } from 'node:os';
import { join } from 'node:path';
import * as v from 'valibot';
import { ALL_ACTIVITIES } from '../protocol/recording.ts';
import {
  DEFAULT_SETTINGS,
  type Marker,
  mergeArrangements,
  mergeMarkers,
  type Notes,
  type RecordForm,
  type Settings,
  type SharedNotes,
} from '../protocol/stored.ts';
import type { Peaks } from '../protocol/work.ts';
import { StoredFile } from './stored-file.ts';
import { UnsavedRecordings } from './unsaved-recordings.ts';

const MAX_RECENT = 10;
const MAX_QUERIES = 100;
const MAX_QUERY_LENGTH = 20_000;

const strings = v.array(v.string());
const flags = v.record(v.string(), v.boolean());
const range = { startNs: v.number(), endNs: v.number() };

const RECENT = v.object({ paths: strings });

const QUERIES = v.object({ queries: strings });

const SETTINGS = v.object({
  theme: v.fallback(v.picklist(['system', 'light', 'dark']), DEFAULT_SETTINGS.theme),
  colorBy: v.fallback(v.picklist(['name', 'role', 'category', 'stream']), DEFAULT_SETTINGS.colorBy),
  allFlows: v.fallback(v.boolean(), DEFAULT_SETTINGS.allFlows),
  autoReload: v.fallback(v.boolean(), DEFAULT_SETTINGS.autoReload),
  dragPans: v.fallback(v.boolean(), DEFAULT_SETTINGS.dragPans),
  headerPx: v.fallback(v.number(), DEFAULT_SETTINGS.headerPx),
  panelPx: v.fallback(v.number(), DEFAULT_SETTINGS.panelPx),
  panelPlace: v.fallback(v.picklist(['auto', 'below', 'beside']), DEFAULT_SETTINGS.panelPlace),
  panelWidthPx: v.fallback(v.number(), DEFAULT_SETTINGS.panelWidthPx),
  peaks: v.fallback(v.record(v.string(), v.record(v.string(), v.number())), DEFAULT_SETTINGS.peaks),
});

const STORED_FORM = v.object({
  program: v.string(),
  arguments: v.string(),
  folder: v.string(),
  environment: v.string(),
  activities: v.array(v.picklist(ALL_ACTIVITIES)),
  delay: v.string(),
  duration: v.string(),
  limit: v.string(),
  startsPaused: v.boolean(),
  counters: v.optional(v.string()),
  kernels: v.optional(v.string()),
  isSinglePass: v.optional(v.boolean()),
  sampleRate: v.optional(v.string()),
});

/** A form without a rate was stored before stacks could be sampled, so its user has not switched that off. */
const RECORD_FORM = v.pipe(
  STORED_FORM,
  v.transform(({ sampleRate, ...form }): RecordForm => {
    const activities =
      sampleRate === undefined ? [...new Set([...form.activities, 'samples' as const])] : form.activities;
    return { ...form, activities, sampleRate: sampleRate ?? '' };
  }),
);

const NOTES = v.object({
  view: v.optional(v.object(range)),
  markers: v.array(
    v.object({ name: v.string(), ...range, anchor: v.optional(v.object({ source: v.string(), startNs: v.number() })) }),
  ),
  arrangement: v.object({
    pinned: strings,
    hidden: strings,
    collapsed: flags,
    folded: flags,
    order: v.record(v.string(), strings),
  }),
});

/** Electron's `userData`, for a process that has no Electron. */
export function userDataFolder(): string {
  const { platform, env } = process;
  if (platform === 'darwin') return join(homedir(), 'Library/Application Support/Warpline');
  return join((platform === 'win32' ? env.APPDATA : env.XDG_CONFIG_HOME) || join(homedir(), '.config'), 'Warpline');
}

/** All that the app stores: recent files, settings, the Record dialog, notes, SQL, and recordings not yet saved. */
export class UserData {
  settings: Settings;
  readonly recordForm: StoredFile<RecordForm>;
  readonly unsaved: UnsavedRecordings;
  private readonly recentFile: StoredFile<{ paths: string[] }>;
  private readonly queriesFile: StoredFile<{ queries: string[] }>;
  private readonly settingsFile: StoredFile<Settings>;

  constructor(
    private readonly folder: string,
    private readonly onChange: () => void,
  ) {
    this.recentFile = new StoredFile(join(folder, 'recent.json'), 1, RECENT);
    this.queriesFile = new StoredFile(join(folder, 'queries.json'), 1, QUERIES);
    this.settingsFile = new StoredFile(join(folder, 'settings.json'), 1, SETTINGS);
    this.settings = this.settingsFile.read() ?? DEFAULT_SETTINGS;
    this.recordForm = new StoredFile(join(folder, 'record.json'), 1, RECORD_FORM);
    this.unsaved = new UnsavedRecordings(join(folder, 'recordings'), onChange);
  }

  /** Newest first. */
  recentPaths(): string[] {
    return this.recentFile.read()?.paths ?? [];
  }

  addRecent(path: string): void {
    this.setRecent([...new Set([path, ...this.recentPaths()])].slice(0, MAX_RECENT));
  }

  setRecent(paths: string[]): void {
    this.recentFile.write({ paths });
    this.onChange();
  }

  /** Newest first. */
  queryHistory(): string[] {
    return this.queriesFile.read()?.queries ?? [];
  }

  rememberQuery(query: string): void {
    if (query.length > MAX_QUERY_LENGTH) return;
    this.queriesFile.write({ queries: [...new Set([query.trim(), ...this.queryHistory()])].slice(0, MAX_QUERIES) });
  }

  changeSettings(change: Partial<Settings>): void {
    this.settings = v.parse(SETTINGS, { ...this.settings, ...change });
    this.settingsFile.write({ ...(this.settingsFile.read() ?? this.settings), ...change });
    this.onChange();
  }

  /** Gives all the peaks that are stored then. */
  givePeaks(model: string, peaks: Peaks = {}): Settings['peaks'] {
    this.changeSettings({ peaks: { ...this.settings.peaks, [model]: peaks } });
    return this.settings.peaks;
  }

  /** Gives the cause if it fails. */
  saveNotes(
    fingerprint: string,
    notes: Notes,
    known: SharedNotes,
    onStored: (markers: Marker[]) => void,
  ): string | undefined {
    const file = this.notes(fingerprint);
    const stored = file.read() ?? known;
    const markers = mergeMarkers(stored.markers, known.markers, notes.markers);
    const arrangement = mergeArrangements(stored.arrangement, known.arrangement, notes.arrangement);
    const cause = file.write({ ...notes, markers, arrangement });
    if (!cause) onStored(markers);
    return cause;
  }

  notes(fingerprint: string): StoredFile<Notes> {
    return new StoredFile(
      join(this.folder, 'notes', `${v.parse(v.pipe(v.string(), v.hexadecimal()), fingerprint)}.json`),
      1,
      NOTES,
    );
  }
}
