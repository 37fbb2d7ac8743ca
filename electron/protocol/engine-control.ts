import type { Selection } from './analysis.ts';
import type { Profile } from './comparison.ts';
import type { Progress } from './engine.ts';
import type { AlignmentRequest } from './sources.ts';

/** What the main process asks of an engine's process. Only it may name files. Failures carry a cause for users. */
export interface EngineControl {
  /** Gives the files that it holds open, too. */
  load(paths: string[], alignment: AlignmentRequest): Promise<{ fingerprint: string; files: string[] }>;
  /** Connected windows are told that every track has changed. */
  align(alignment: AlignmentRequest): Promise<void>;
  /** For another engine to compare its trace with. */
  profile(): Promise<Profile>;
  /** Opens a recording that is running, and reads on until it stops. */
  follow(path: string): Promise<void>;
  /** Writes the open recording, which must have stopped, and gives the new file's fingerprint. */
  saveRecording(path: string): Promise<string>;
  /** False if it was cancelled. */
  exportTo(path: string, selection?: Selection): Promise<boolean>;
  /** Resolves once the partial file is gone. */
  cancelExport(): Promise<void>;
}

export interface EngineControlEvents {
  progress(progress: Progress): void;
}
