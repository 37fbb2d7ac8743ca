import { type BirpcReturn, createBirpc } from 'birpc';
import { create } from 'zustand';
import type { EngineQueries, Overview, TrackGroup, TrackInfo } from '../../electron/protocol/engine.ts';
import type { TrackId } from '../../electron/protocol/units.ts';
import { shell, useShell } from './shell.ts';

export type Engine = BirpcReturn<EngineQueries>;

/** An open trace, as far as the renderer holds it. */
export interface TraceSession {
  id: number;
  engine: Engine;
  overview: Overview;
  tracks: Map<TrackId, { track: TrackInfo; group: TrackGroup }>;
}

export const useTrace = create<{ session?: TraceSession }>(() => ({}));

/** Calls `reset` whenever another trace opens or the open one closes. */
export function onSessionChange(reset: (session: TraceSession | undefined) => void): void {
  useTrace.subscribe(({ session }) => reset(session));
}

/** Connects to the engine of each trace that the main process opens. */
export function followOpenTrace(): void {
  useShell.subscribe(({ trace }, before) => {
    if (trace?.id === before.trace?.id) return;
    if (trace) shell.connect(trace.id);
    else useTrace.setState({ session: undefined });
  });

  window.addEventListener('message', async ({ source, data, ports: [port] }) => {
    if (source !== window || !port) return;
    // A call to an engine that has gone stays unanswered. The main process says why.
    const engine = createBirpc<EngineQueries>(
      {},
      {
        post: (message) => port.postMessage(message),
        on: (listener) => port.addEventListener('message', (event) => listener(event.data)),
        timeout: -1,
      },
    );
    port.start();
    const overview = await engine.overview();
    if (useShell.getState().trace?.id !== data.traceId) return;
    const tracks = new Map(
      overview.groups.flatMap((group) => group.tracks.map((track) => [track.id, { track, group }] as const)),
    );
    useTrace.setState({ session: { id: data.traceId, engine, overview, tracks } });
  });
}
