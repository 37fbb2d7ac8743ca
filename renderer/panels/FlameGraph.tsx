import { useCallback } from 'react';
import type { FlameGraph as Graph } from '../../electron/protocol/analysis.ts';
import { FlameNodes } from '../components/FlameNodes.tsx';
import { useAnswer } from '../components/use-answer.ts';
import { type FlameLook, useFlame } from '../state/flame.ts';
import { listSlices } from '../state/panels.ts';
import type { TraceSession } from '../state/trace.ts';
import { describeRange, RangeTitle, useRange } from './range.tsx';

const DIRECTIONS = { 'top-down': 'Top-down', 'bottom-up': 'Bottom-up' };

const SOURCES = { 'cpu-samples': 'CPU samples', 'all-samples': 'With waiting', 'self-time': 'Slices' };

const stackOf = ({ nodes, focusDepth }: Graph) =>
  nodes
    .slice(0, focusDepth)
    .map(({ name }) => name)
    .join(' ‹ ');

const setLook = (look: FlameLook) => useFlame.setState(look, true);

export function FlameGraph({ session }: { session: TraceSession }) {
  const selection = useRange(session);
  const look = useFlame();
  const { direction, focus, showsBoilerplate = false } = look;
  const { stackSamples, deviceOps } = session.overview.totals;
  const of = stackSamples ? (look.of ?? (deviceOps ? 'self-time' : 'cpu-samples')) : 'self-time';
  const ask = useCallback(
    () => session.engine.flameGraph({ selection, ...look, of }),
    [session.engine, selection, look, of],
  );
  const hasPython = stackSamples > 0 || [...session.tracks.values()].some(({ track }) => track.folded);
  const { answer: graph, isStale } = useAnswer(ask);
  const focused = graph?.nodes[graph.focusDepth - 1];
  return (
    <div className="sheet">
      <header>
        <RangeTitle session={session} />
        {(stackSamples ? (Object.keys(SOURCES) as (keyof typeof SOURCES)[]) : []).map((choice) => (
          <button
            key={choice}
            type="button"
            className="button"
            aria-pressed={choice === of}
            onClick={() => setLook({ ...look, of: choice, focus: [] })}
          >
            {SOURCES[choice]}
          </button>
        ))}
        <span className="spacer" />
        {graph && focused && of === 'self-time' && (
          <button
            type="button"
            className="button"
            onClick={() =>
              listSlices({
                title: `${direction === 'top-down' ? focused.name : stackOf(graph)} · ${describeRange(selection, session)}`,
                of: { selection, ...look, focus: focus.slice(0, graph.focusDepth) },
              })
            }
          >
            List slices
          </button>
        )}
        {hasPython && (
          <button
            type="button"
            className="button"
            title="Also show the frames that only pass a call on, such as _call_impl"
            aria-pressed={showsBoilerplate}
            onClick={() => setLook({ ...look, focus: [], showsBoilerplate: !showsBoilerplate })}
          >
            Framework frames
          </button>
        )}
        {(['top-down', 'bottom-up'] as const).map((choice) => (
          <button
            key={choice}
            type="button"
            className="button"
            aria-pressed={choice === direction}
            onClick={() => setLook({ ...look, direction: choice, focus: [] })}
          >
            {DIRECTIONS[choice]}
          </button>
        ))}
      </header>
      <div aria-busy={isStale}>
        {graph?.totalNs ? (
          <FlameNodes graph={graph} onFocus={(path) => setLook({ ...look, focus: path })} />
        ) : (
          <p className="placeholder">{isStale ? 'Working…' : 'No time is selected.'}</p>
        )}
      </div>
    </div>
  );
}
