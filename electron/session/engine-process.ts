import { type BirpcReturn, createBirpc } from 'birpc';
import type { Progress } from '../protocol/engine.ts';
import type { Channel, EngineControl, EngineControlEvents } from '../protocol/engine-control.ts';

/** A process that runs `utility.cjs`: Electron's in the app, and Node's in the server. */
export interface Child extends Channel {
  onExit(listener: (status: number | string) => void): void;
  kill(): void;
}

/** The process that holds one trace. */
export class EngineProcess<Own extends Child> {
  readonly control: BirpcReturn<EngineControl, EngineControlEvents>;
  private stopped = false;

  constructor(
    readonly child: Own,
    listeners: { onProgress(progress: Progress): void; onPreview(): void; onDeath(): void },
  ) {
    this.control = createBirpc<EngineControl, EngineControlEvents>(
      { progress: listeners.onProgress, previewReady: listeners.onPreview },
      { post: child.post, on: child.on, timeout: -1 },
    );
    child.onExit((status) => {
      const cause = `the engine stopped unexpectedly with status ${status}; the machine may be out of memory`;
      if (!this.stopped) listeners.onDeath();
      this.control.$close(new Error(cause));
    });
  }

  stop(): void {
    this.stopped = true;
    this.child.kill();
  }
}
