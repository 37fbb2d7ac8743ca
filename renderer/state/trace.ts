import { type BirpcReturn, createBirpc } from 'birpc';
import { create } from 'zustand';
import type {
  EngineEvents,
  EngineQueries,
  Growth,
  Overview,
  TrackGroup,
  TrackInfo,
} from '../../electron/protocol/engine.ts';
import type { OpenTrace } from '../../electron/protocol/shell.ts';
import type { Notes } from '../../electron/protocol/stored.ts';
import type { TrackId } from '../../electron/protocol/units.ts';
import { shell, useShell } from './shell.ts';
import { loadNotes } from './unsent-notes.ts';

export type Engine = BirpcReturn<EngineQueries, EngineEvents>;

/** An open trace, as far as the renderer holds it. */
export interface TraceSession extends Omit<OpenTrace, 'status'> {
  engine: Engine;
  overview: Overview;
  tracks: Map<TrackId, { track: TrackInfo; group: TrackGroup }>;
  storedNotes?: Notes;
  /** What the last batch of a live recording changed. */
  dirty?: Growth['dirty'];
}

export const useTrace = create<{ session?: TraceSession }>(() => ({}));

/** One that is about the whole trace, such as its dropped records, counts once. */
export const problemCount = ({ overview }: TraceSession): number =>
  overview.problems.reduce((sum, { count, first }) => sum + (first ? count : 1), 0);

export const hasSteps = ({ overview }: TraceSession): boolean =>
  overview.groups.some(({ tracks }) => tracks.some(({ kind }) => kind === 'steps'));

export const opensOnOverview = (session: TraceSession): boolean =>
  !session.overview.isLive &&
  (session.overview.totals.deviceOps > 0 ||
    session.overview.totals.stackSamples > 0 ||
    hasSteps(session) ||
    opensOnMemory(session));

/** For a trace that holds allocations and no work, as a snapshot does. */
export const opensOnMemory = ({ overview: { analyses, totals } }: TraceSession): boolean =>
  analyses.some(({ name, applies }) => name === 'memory' && applies) &&
  !totals.deviceOps &&
  totals.instants > 10 * totals.slices;

export const currentEngine = (): Engine | undefined => useTrace.getState().session?.engine;

/** Calls `reset` whenever another trace opens or the open one closes. */
export function onSessionChange(reset: (session?: TraceSession, before?: TraceSession) => void): void {
  useTrace.subscribe(
    ({ session }, before) => session?.engine === before.session?.engine || reset(session, before.session),
  );
}

/** Whether two sessions are on the same text, so that ids mean the same in both. */
export const isSameTrace = (session?: TraceSession, other?: TraceSession): boolean =>
  session?.fingerprint !== undefined && session.fingerprint === other?.fingerprint;

/** Calls `update` whenever the open trace has grown, or been saved or aligned. */
export function onSessionUpdate(update: (session: TraceSession, before: TraceSession) => void): () => void {
  return useTrace.subscribe(({ session }, { session: before }) => {
    if (session && before && session.engine === before.engine) update(session, before);
  });
}

const withOverview = (overview: Overview) => ({
  overview,
  tracks: new Map(
    overview.groups.flatMap((group) => group.tracks.map((track) => [track.id, { track, group }] as const)),
  ),
});

/** Connects to the engine of each trace that the main process opens. `beforeChange` runs while the old one is still shown. */
export function followOpenTrace(listeners: Omit<EngineEvents, 'grew'>, beforeChange: () => void): void {
  const show = (session?: TraceSession) => {
    beforeChange();
    useTrace.setState({ session });
  };
  useShell.subscribe(({ trace }, before) => {
    const { session } = useTrace.getState();
    const facts = ({ path, fingerprint, alignment, hints }: Omit<OpenTrace, 'status'>) =>
      JSON.stringify([path, fingerprint, alignment, hints]);
    if (session && trace?.id === session.id && facts(trace) !== facts(session))
      useTrace.setState({ session: { ...session, ...trace } });
    if (trace?.id === before.trace?.id) return;
    if (trace) shell.connect(trace.id);
    else show(undefined);
  });

  window.addEventListener('message', async ({ source, data, ports: [port] }) => {
    const { trace } = useShell.getState();
    if (source !== window || !port || !trace || trace.id !== data.traceId) return;
    const grew = ({ overview, dirty }: Growth) => {
      const { session } = useTrace.getState();
      if (session?.engine === engine) useTrace.setState({ session: { ...session, ...withOverview(overview), dirty } });
    };
    // A call to an engine that has gone stays unanswered. The main process says why.
    const engine: Engine = createBirpc<EngineQueries, EngineEvents>(
      { ...listeners, grew },
      {
        post: (message) => port.postMessage(message),
        on: (listener) => port.addEventListener('message', (event) => listener(event.data)),
        timeout: -1,
      },
    );
    port.start();
    const storedNotes = trace.fingerprint ? await loadNotes(trace.fingerprint) : undefined;
    // Growth that comes before this answer is part of it, and all that comes after finds the session.
    const overview = await engine.overview();
    if (useShell.getState().trace?.id === trace.id) show({ ...trace, engine, ...withOverview(overview), storedNotes });
  });
}
