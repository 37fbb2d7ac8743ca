import type { Progress } from './engine.ts';

/** What the main process asks of an engine's process. Only it may name files. Failures carry a cause for users. */
export interface EngineControl {
  load(path: string): Promise<void>;
  /** False if it was cancelled. */
  exportTo(path: string): Promise<boolean>;
  /** Resolves once the partial file is gone. */
  cancelExport(): Promise<void>;
}

export interface EngineControlEvents {
  progress(progress: Progress): void;
}
