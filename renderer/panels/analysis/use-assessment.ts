import { useCallback, useEffect, useState } from 'react';
import { useAnswer } from '../../components/use-answer.ts';
import { useSelection } from '../../state/selection.ts';
import { type TraceSession, useTrace } from '../../state/trace.ts';
import { useRange } from '../range.tsx';

const MIN_PAUSE_MS = 1000;

/** A recording holds still while it is assessed, so it gets this many times as long to grow. */
const PAUSE_FACTOR = 10;

/** The Overview of the selected range or, without one, of all that a running recording has so far. */
export function useAssessment(session: TraceSession) {
  const { engine, overview } = session;
  const [latest, setLatest] = useState(overview.bounds);
  const follows = useSelection((state) => !state.range) && overview.isLive;
  const chosen = useRange(session);
  const selection = follows ? latest : chosen;
  const asked = useAnswer(
    useCallback(async () => {
      const startedAt = performance.now();
      const assessment = await engine.assess(selection);
      return assessment && { ...assessment, selection, elapsedMs: performance.now() - startedAt };
    }, [engine, selection]),
  );
  // On a large trace, an Overview that nobody looks at would take half of the engine's time from the view that is open.
  useEffect(() => () => void engine.cancelAssess().catch(() => {}), [engine]);
  const { answer, isStale } = asked;
  useEffect(() => {
    if (!follows || isStale) return undefined;
    const catchUp = () => setLatest((old) => ({ ...(useTrace.getState().session?.overview.bounds ?? old) }));
    const timer = setTimeout(catchUp, Math.max(MIN_PAUSE_MS, PAUSE_FACTOR * (answer?.elapsedMs ?? 0)));
    return () => clearTimeout(timer);
  }, [follows, isStale, answer]);
  return { ...asked, isStale: isStale && !(follows && answer) };
}
