import { join } from 'node:path';
import { type BirpcReturn, createBirpc } from 'birpc';
import { MessageChannelMain, type MessagePortMain, utilityProcess } from 'electron';
import type { Progress } from '../protocol/engine.ts';
import type { EngineControl, EngineControlEvents } from '../protocol/engine-control.ts';

/** The utility process that holds one trace. */
export class EngineProcess {
  readonly control: BirpcReturn<EngineControl, EngineControlEvents>;
  private readonly child = utilityProcess.fork(join(__dirname, 'utility.cjs'), [], { serviceName: 'Warpline engine' });
  private stopped = false;

  constructor(listeners: { onProgress(progress: Progress): void; onPreview(): void; onDeath(): void }) {
    this.control = createBirpc<EngineControl, EngineControlEvents>(
      { progress: listeners.onProgress, previewReady: listeners.onPreview },
      {
        post: (message) => this.child.postMessage(message),
        on: (listener) => this.child.on('message', listener),
        timeout: -1,
      },
    );
    this.child.on('exit', (code) => {
      const cause = `the engine stopped unexpectedly with status ${code}; the machine may be out of memory`;
      if (!this.stopped) listeners.onDeath();
      this.control.$close(new Error(cause));
    });
  }

  /** A port on which the engine answers queries, without passing through this process. */
  connect(): MessagePortMain {
    const { port1, port2 } = new MessageChannelMain();
    this.child.postMessage(null, [port1]);
    return port2;
  }

  stop(): void {
    this.stopped = true;
    // A process that is still starting cannot be killed yet.
    if (!this.child.kill()) this.child.once('spawn', () => this.child.kill());
  }
}
