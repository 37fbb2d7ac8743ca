import { join } from 'node:path';
import { MessageChannelMain, type MessagePortMain, utilityProcess } from 'electron';
import type { Child } from '../session/engine-process.ts';

export interface UtilityChild extends Child {
  /** A port on which the engine answers queries, without passing through this process. */
  connect(): MessagePortMain;
}

export function forkUtility(): UtilityChild {
  const child = utilityProcess.fork(join(__dirname, 'utility.cjs'), [], { serviceName: 'Warpline engine' });
  return {
    post: (message) => child.postMessage(message),
    on: (listener) => child.on('message', listener),
    onExit: (listener) => child.on('exit', listener),
    // A process that is still starting cannot be killed yet.
    kill: () => child.kill() || child.once('spawn', () => child.kill()),
    connect() {
      const { port1, port2 } = new MessageChannelMain();
      child.postMessage(null, [port1]);
      return port2;
    },
  };
}
