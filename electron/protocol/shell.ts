import type { Selection } from './analysis.ts';
import type { CommandId } from './commands.ts';
import type { Progress } from './engine.ts';
import type { Marker, Notes, Settings } from './stored.ts';

/** What the main process knows about one window. The renderer only mirrors it. */
export interface WindowState {
  trace?: OpenTrace;
  task?: Task;
  notice?: Notice;
  recentPaths: string[];
  settings: Settings;
}

export interface OpenTrace {
  /** Changes with each load, also of the same file. */
  id: number;
  /** The same for the same text. Notes are stored under it. */
  fingerprint: string;
  path: string;
  name: string;
  bytes: number;
  loadMs: number;
  status: 'ready' | 'changed-on-disk' | 'engine-stopped';
}

/** Long work, which can be cancelled. */
export interface Task {
  kind: 'open' | 'export';
  name: string;
  progress?: Progress;
}

export interface Notice {
  kind: 'error' | 'success';
  title: string;
  text: string;
}

/** What a renderer may ask of the main process. None of it takes a path that the user did not choose. */
export interface ShellActions {
  state(): WindowState;
  /** Asks for a port to the open trace's engine. It arrives as a window message. */
  connect(traceId: number): void;
  chooseFile(where: 'here' | 'new-window'): Promise<void>;
  openSample(): void;
  openRecent(path: string): void;
  reload(): void;
  closeTrace(): void;
  newWindow(): void;
  closeWindow(): void;
  exportTrace(selection?: Selection): void;
  exportPng(area: Record<'x' | 'y' | 'width' | 'height', number>): void;
  cancelTask(): void;
  setNotice(notice?: Notice): void;
  changeSettings(change: Partial<Settings>): void;
  loadNotes(fingerprint: string): Notes | undefined;
  /** Gives the cause if it fails. */
  saveNotes(fingerprint: string, notes: Notes): string | undefined;
}

export interface ShellEvents {
  stateChanged(state: WindowState): void;
  run(command: CommandId): void;
  /** Another window has stored these for a trace. */
  markersChanged(fingerprint: string, markers: Marker[]): void;
}

/** What the preload script puts on `window.warpline`. */
export interface Bridge {
  post(message: unknown): void;
  onMessage(listener: (message: unknown) => void): void;
  openDropped(file: File): void;
}

export const CHANNELS = { calls: 'calls', dropped: 'dropped', enginePort: 'engine-port' } as const;
