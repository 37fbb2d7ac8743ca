import type { Profile, StepChoice } from './comparison.ts';
import type { Progress } from './engine.ts';
import type { ExportRequest } from './shell.ts';
import type { AlignmentRequest } from './sources.ts';
import type { TypedRange } from './units.ts';
import type { Hints } from './work.ts';

/** One end of a connection, whatever carries it. */
export interface Channel {
  post(message: unknown): void;
  on(listener: (message: unknown) => void): void;
}

/** Between the server and its engine: a browser's message in its wire form, or without one, the end of its connection. */
export interface Relayed {
  connection: number;
  text?: string;
}

export const isRelayed = (message: unknown): message is Relayed => Object.hasOwn(message as object, 'connection');

/** Whether large traces go through the cache, or else the absolute path of a store that takes the cache's place. */
export type CacheChoice = boolean | { store: string };

export interface LoadRequest {
  alignment: AlignmentRequest;
  range?: TypedRange;
  hints?: Hints;
  cache: CacheChoice;
  /** If the load turns out to be long. */
  wantsPreview?: boolean;
}

/** What the main process asks of an engine's process. Only it may name files. Failures carry a cause for users. */
export interface EngineControl {
  /** Gives the files that it holds open, too. For a trace that is too large, it gives the cause. */
  load(paths: string[], request: LoadRequest): Promise<{ fingerprint: string; files: string[] }>;
  /** Connected windows are told that every track has changed. */
  align(alignment: AlignmentRequest): Promise<void>;
  /** They take the place of all earlier hints. Connected windows are told, as for an alignment. */
  hint(hints: Hints): Promise<void>;
  /** For another engine to compare its trace with. */
  profile(steps?: StepChoice): Promise<Profile>;
  /** Opens a recording that is running, and reads on until it stops. */
  follow(path: string): Promise<void>;
  /** Writes the open recording, which must have stopped, and gives the new file's fingerprint. */
  saveRecording(path: string): Promise<string>;
  /** False if it was cancelled. `title` heads a report. */
  exportTo(path: string, request: ExportRequest, title: string): Promise<boolean>;
  /** Fails if writing to the path would replace a file that was read for the trace. */
  assertReplaceable(path: string): Promise<void>;
  /** Resolves once the partial file is gone. */
  cancelExport(): Promise<void>;
  /** Gives the bytes that it freed. */
  clearCache(): Promise<number>;
}

export interface EngineControlEvents {
  progress(progress: Progress): void;
  /** Windows that connect from now until the load is done get the first events. */
  previewReady(): void;
}
