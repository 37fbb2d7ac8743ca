import type { Selection } from './analysis.ts';
import type { CommandId } from './commands.ts';
import type { Profile, StepChoice } from './comparison.ts';
import type { Progress } from './engine.ts';
import type { Activity, RecordingStatus } from './recording.ts';
import type { AlignmentRequest } from './sources.ts';
import type { Marker, Notes, RecordForm, Settings, SharedNotes } from './stored.ts';
import type { TypedRange } from './units.ts';
import type { Hints, Peaks } from './work.ts';

/** What the main process knows about one window. The renderer only mirrors it. */
export interface WindowState {
  trace?: OpenTrace;
  task?: Task;
  notice?: Notice;
  recording?: RecordingState;
  interrupted: InterruptedRecording[];
  recentPaths: string[];
  settings: Settings;
  /** If the page is in a browser: what `warpline serve` was given to show and to compare with, and where it runs. */
  served?: { name: string; host: string; compared?: string };
}

export interface OpenTrace {
  /** Changes with each load, also of the same file. */
  id: number;
  /** The same for the same text. Notes are stored under it. A recording has none until it is saved. */
  fingerprint?: string;
  /** The first, if several were opened. */
  path: string;
  name: string;
  alignment: AlignmentRequest;
  bytes: number;
  loadMs: number;
  /** What each page's totals, SQL and exports are limited to at first. */
  range?: TypedRange;
  hints?: Hints;
  /** It is only the first events, until the rest has loaded. */
  isPreview?: boolean;
  status: 'ready' | 'changed-on-disk' | 'engine-stopped';
}

export interface RecordingState {
  program: string;
  /** Missing for one that was recovered. */
  status?: RecordingStatus;
  /** The end of what the program has written. */
  output: string;
  isSaved: boolean;
  /** How many of its processes were running when it ended or was recovered. */
  stillRunning?: number;
  /** The likely cause, if it has ended with nothing in it. */
  whyEmpty?: string;
}

/** What a Warpline that was killed left behind. */
export interface InterruptedRecording {
  id: string;
  name: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  bytes: number;
}

/** Long work. Opening, comparing and exporting can be cancelled. */
export interface Task {
  kind: 'open' | 'compare' | 'export' | 'save' | 'align';
  name: string;
  progress?: Progress;
}

export interface ExportRequest {
  /** Chrome JSON, or the HTML report. */
  kind: 'trace' | 'report';
  selection?: Selection;
  markers: Marker[];
}

/** The app asks for files or a folder. A server has the trace that it was given, and the page's last upload. */
export type Compared = 'files' | 'folder' | 'given' | 'uploaded';

export const MAX_UPLOAD_BYTES = 2 ** 31;

export interface Notice {
  kind: 'error' | 'success';
  title: string;
  text: string;
}

export interface RecordingActions {
  /** As it was last filled in. Nothing on a system that cannot record. */
  recordForm(): RecordForm | undefined;
  chooseForRecording(what: 'program' | 'folder'): Promise<string | undefined>;
  /** Gives what is wrong, if the program was not started. */
  startRecording(form: RecordForm): Promise<string | undefined>;
  setPaused(isPaused: boolean): void;
  setActivity(activity: Activity, isOn: boolean): void;
  clearRecording(): void;
  /** Ends the program too. */
  stopRecording(): void;
  saveRecording(): void;
  recoverRecording(id: string): void;
  discardInterrupted(id: string): void;
}

/** What a renderer may ask of the main process. Only the Record dialog and a link give it a path that was typed. */
export interface ShellActions extends RecordingActions {
  state(): WindowState;
  /** Asks for a port to the open trace's engine. It arrives as a window message. */
  connect(traceId: number): void;
  chooseFile(where: 'here' | 'new-window', what: 'files' | 'folder'): Promise<void>;
  /** Asks for another trace, which an engine of its own sums up. Nothing if that is cancelled or fails. */
  chooseToCompare(what: Compared): Promise<{ name: string; profile: Profile } | undefined>;
  /** Sums up the trace that was chosen last again, for other steps. */
  chooseStepsToCompare(steps?: StepChoice): Promise<Profile | undefined>;
  /** A `warpline://` link to the open trace's files and alignment, without a fragment. */
  traceLink(): string | undefined;
  openLink(link: string): void;
  openSample(): void;
  openRecent(path: string): void;
  reload(): void;
  clearCache(): void;
  /** Gives the cause if it fails. */
  align(alignment: AlignmentRequest): Promise<string | undefined>;
  /** Without a name, the steps are those that the trace marks. */
  chooseStep(name?: string): Promise<void>;
  /** For a model of device, in this trace and in later ones. Without peaks, Warpline's own hold again. */
  givePeaks(model: string, peaks?: Peaks): Promise<void>;
  /** Asks for the trace in which the open trace's graphs were captured. */
  chooseCapture(): Promise<void>;
  closeTrace(): void;
  newWindow(): void;
  closeWindow(): void;
  exportAs(request: ExportRequest): void;
  cancelTask(): void;
  setNotice(notice?: Notice): void;
  changeSettings(change: Partial<Settings>): void;
  loadNotes(fingerprint: string): Notes | undefined;
  /** `known` are the notes before this window's changes. Gives the cause if it fails. */
  saveNotes(fingerprint: string, notes: Notes, known: SharedNotes): string | undefined;
  /** The SQL that was run, newest first. */
  queryHistory(): string[];
  rememberQuery(query: string): void;
}

/** The part of them that a page in a browser has. */
export type ServedActions = Pick<
  ShellActions,
  | 'state'
  | 'connect'
  | 'reload'
  | 'chooseToCompare'
  | 'chooseStepsToCompare'
  | 'align'
  | 'chooseStep'
  | 'givePeaks'
  | 'exportAs'
  | 'cancelTask'
  | 'setNotice'
  | 'changeSettings'
  | 'loadNotes'
  | 'saveNotes'
  | 'queryHistory'
  | 'rememberQuery'
> & {
  /** Gives the path to which the page can PUT one file. */
  reserveUpload(name: string): Promise<string>;
};

export interface ShellEvents {
  stateChanged(state: WindowState): void;
  run(command: CommandId): void;
  /** These are now stored for a trace. */
  markersChanged(fingerprint: string, markers: Marker[]): void;
  /** The server has an export ready at this path. */
  download(path: string, name: string): void;
}

/** What the preload script puts on `window.warpline`. In a browser, a WebSocket stands behind it. */
export interface Bridge {
  post(message: unknown): void;
  onMessage(listener: (message: unknown) => void): void;
  openDropped?(files: File[]): void;
}

export const CHANNELS = { calls: 'calls', dropped: 'dropped', enginePort: 'engine-port' } as const;
