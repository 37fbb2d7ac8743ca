import { constants } from 'node:os';

/** Turns the signals that would end the process into an abort, so that work can remove its partial files first. */
export function catchInterruption(): AbortSignal {
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      process.exitCode = 128 + constants.signals[name];
      interruption.abort();
    });
  }
  return interruption.signal;
}
