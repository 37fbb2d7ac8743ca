import { type BirpcReturn, createBirpc } from 'birpc';
import { create } from 'zustand';
import type { EngineEvents, EngineQueries, Overview, TrackGroup, TrackInfo } from '../../electron/protocol/engine.ts';
import type { OpenTrace } from '../../electron/protocol/shell.ts';
import type { Notes } from '../../electron/protocol/stored.ts';
import type { TrackId } from '../../electron/protocol/units.ts';
import { shell, useShell } from './shell.ts';

export type Engine = BirpcReturn<EngineQueries, EngineEvents>;

/** An open trace, as far as the renderer holds it. */
export interface TraceSession extends Omit<OpenTrace, 'status'> {
  engine: Engine;
  overview: Overview;
  tracks: Map<TrackId, { track: TrackInfo; group: TrackGroup }>;
  storedNotes?: Notes;
}

export const useTrace = create<{ session?: TraceSession }>(() => ({}));

export const problemCount = ({ overview }: TraceSession): number =>
  overview.problems.reduce((sum, { count }) => sum + count, 0);

export const currentEngine = (): Engine | undefined => useTrace.getState().session?.engine;

/** Calls `reset` whenever another trace opens or the open one closes. */
export function onSessionChange(reset: (session?: TraceSession, before?: TraceSession) => void): void {
  useTrace.subscribe(({ session }, before) => reset(session, before.session));
}

/** Connects to the engine of each trace that the main process opens. `beforeChange` runs while the old one is still shown. */
export function followOpenTrace(events: EngineEvents, beforeChange: () => void): void {
  const show = (session?: TraceSession) => {
    beforeChange();
    useTrace.setState({ session });
  };
  useShell.subscribe(({ trace }, before) => {
    if (trace?.id === before.trace?.id) return;
    if (trace) shell.connect(trace.id);
    else show(undefined);
  });

  window.addEventListener('message', async ({ source, data, ports: [port] }) => {
    const { trace } = useShell.getState();
    if (source !== window || !port || !trace || trace.id !== data.traceId) return;
    // A call to an engine that has gone stays unanswered. The main process says why.
    const engine = createBirpc<EngineQueries, EngineEvents>(events, {
      post: (message) => port.postMessage(message),
      on: (listener) => port.addEventListener('message', (event) => listener(event.data)),
      timeout: -1,
    });
    port.start();
    const [overview, storedNotes] = await Promise.all([engine.overview(), shell.loadNotes(trace.fingerprint)]);
    if (useShell.getState().trace?.id !== trace.id) return;
    const tracks = new Map(
      overview.groups.flatMap((group) => group.tracks.map((track) => [track.id, { track, group }] as const)),
    );
    show({ ...trace, engine, overview, tracks, storedNotes });
  });
}
