import { closeSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { Capture } from '../capture/capture.ts';
import { stopSpool } from '../capture/spool.ts';
import type { RecordOptions } from '../protocol/recording.ts';
import type { RecordingState } from '../protocol/shell.ts';

const POLL_MS = 250;
const SHOWN_OUTPUT_BYTES = 100_000;

const outputPath = (path: string) => join(dirname(path), 'output.txt');

/** A window's recording, from its start or its recovery until it is saved or discarded. */
export class Recording {
  /** Called as its state changes, and with whether what it had was cleared. */
  onChange: (wasCleared: boolean) => void = () => {};
  state: RecordingState;
  private timer: ReturnType<typeof setInterval> | undefined;
  private outputBytes = 0;

  private constructor(
    readonly path: string,
    /** The program writes straight to it, since a pipe would kill the program along with Warpline. */
    private readonly outputFile: number,
    readonly capture?: Capture,
  ) {
    this.state = { program: basename(path, '.warp'), output: '', isSaved: false, status: capture?.status() };
    this.poll();
    if (!capture) return;
    this.timer = setInterval(() => this.poll(), POLL_MS);
    capture.exited.then(() => {
      clearInterval(this.timer);
      this.state.stillRunning = capture.status().stillRunning;
      this.state.whyEmpty = capture.whyEmpty();
      this.poll();
    });
  }

  static async start(options: RecordOptions, path: string): Promise<Recording> {
    const outputFile = openSync(outputPath(path), 'a+');
    try {
      return new Recording(path, outputFile, await Capture.start(options, { path, outputFile }));
    } catch (error) {
      closeSync(outputFile);
      rmSync(dirname(path), { recursive: true });
      throw error;
    }
  }

  static recover(path: string, stillRunning: number): Recording {
    stopSpool(path);
    const recording = new Recording(path, openSync(outputPath(path), 'a+'));
    recording.state.stillRunning = stillRunning;
    return recording;
  }

  get isRunning(): boolean {
    return this.capture !== undefined && this.capture.status().phase !== 'ended';
  }

  /** Whether closing it would lose something. */
  get isPrecious(): boolean {
    return !this.state.isSaved && !this.state.whyEmpty;
  }

  poll(): void {
    const status = this.capture?.status();
    const wasCleared = status?.clearedNs !== this.state.status?.clearedNs;
    this.state = { ...this.state, status, output: this.readOutput() ?? this.state.output };
    this.onChange(wasCleared);
  }

  /** An engine that has its file open can still read it. */
  markSaved(): void {
    this.state.isSaved = true;
    rmSync(dirname(this.path), { recursive: true, force: true });
    this.onChange(false);
  }

  async discard(): Promise<void> {
    this.onChange = () => {};
    await this.capture?.terminate();
    closeSync(this.outputFile);
    rmSync(dirname(this.path), { recursive: true, force: true });
  }

  /** Its end, if there is more than last time. */
  private readOutput(): string | undefined {
    const { size } = fstatSync(this.outputFile);
    if (size === this.outputBytes) return undefined;
    this.outputBytes = size;
    const tail = Buffer.alloc(Math.min(size, SHOWN_OUTPUT_BYTES));
    const text = tail.toString('utf8', 0, readSync(this.outputFile, tail, 0, tail.length, size - tail.length));
    // Colours mean nothing here, and a progress bar rewrites its line.
    return (
      (size > tail.length ? '…' : '') +
      stripVTControlCharacters(text)
        .split(/\r*\n/)
        .map((line) => line.split('\r').findLast(Boolean))
        .join('\n')
    );
  }
}
