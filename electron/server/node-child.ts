import { fork } from 'node:child_process';
import { join } from 'node:path';
import { isRelayed, type Relayed } from '../protocol/engine-control.ts';
import type { Child } from '../session/engine-process.ts';

export interface EngineConnection {
  send(text: string): void;
  close(): void;
}

export interface NodeChild extends Child {
  /** For one browser's queries, which pass through this process unread. */
  connect(onText: (text: string) => void): EngineConnection;
}

export function forkNode(): NodeChild {
  const child = fork(join(__dirname, 'utility.cjs'), [], { serialization: 'advanced', execArgv: [] });
  const listeners = new Map<number, (text: string) => void>();
  let connections = 0;
  // A message to an engine that has died is lost, and its exit tells of that.
  const post = (message: unknown) => void child.send(message as object, () => {});
  child.on('message', (message) => isRelayed(message) && listeners.get(message.connection)?.(message.text ?? ''));
  return {
    post,
    on: (listener) => child.on('message', (message) => isRelayed(message) || listener(message)),
    onExit: (listener) => child.on('exit', (code, signal) => listener(code ?? signal ?? '')),
    kill: () => child.kill(),
    connect(onText) {
      const connection = ++connections;
      listeners.set(connection, onText);
      return {
        send: (text) => post({ connection, text } satisfies Relayed),
        close() {
          listeners.delete(connection);
          post({ connection } satisfies Relayed);
        },
      };
    },
  };
}
