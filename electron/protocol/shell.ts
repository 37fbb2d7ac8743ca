import type { Progress } from './engine.ts';

/** What the main process knows about one window. The renderer only mirrors it. */
export interface WindowState {
  trace?: OpenTrace;
  task?: Task;
  notice?: Notice;
  recentPaths: string[];
}

export interface OpenTrace {
  /** Changes with each load, also of the same file. */
  id: number;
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
  chooseFile(): void;
  openSample(): void;
  openRecent(path: string): void;
  reload(): void;
  exportTrace(): void;
  cancelTask(): void;
  dismissNotice(): void;
}

/** Menu items that the renderer carries out. */
export type ViewCommand =
  'zoom-in' | 'zoom-out' | 'fit-trace' | 'fit-selection' | 'toggle-duplicates' | 'show-problems';

export interface ShellEvents {
  stateChanged(state: WindowState): void;
  run(command: ViewCommand): void;
}

/** What the preload script puts on `window.warpline`. */
export interface Bridge {
  post(message: unknown): void;
  onMessage(listener: (message: unknown) => void): void;
  openDropped(file: File): void;
}

export const CHANNELS = { calls: 'calls', dropped: 'dropped', enginePort: 'engine-port' } as const;
