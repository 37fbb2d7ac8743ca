import { useCallback, useState } from 'react';
import type { FlameRequest } from '../../electron/protocol/analysis.ts';
import { FlameNodes } from '../components/FlameNodes.tsx';
import { useAnswer } from '../components/use-answer.ts';
import { listSlices } from '../state/panels.ts';
import type { TraceSession } from '../state/trace.ts';
import { describeRange, RangeTitle, useRange } from './range.tsx';

const DIRECTIONS = { 'top-down': 'Top-down', 'bottom-up': 'Bottom-up' };

export function FlameGraph({ session }: { session: TraceSession }) {
  const selection = useRange(session);
  const [{ direction, focus }, setLook] = useState<Omit<FlameRequest, 'selection'>>({
    direction: 'top-down',
    focus: [],
  });
  const ask = useCallback(
    () => session.engine.flameGraph({ selection, direction, focus }),
    [session.engine, selection, direction, focus],
  );
  const { answer: graph, isStale } = useAnswer(ask);
  const focused = graph?.nodes[graph.focusDepth - 1];
  return (
    <div className="sheet">
      <header>
        <RangeTitle session={session} />
        <span className="spacer" />
        {focused && (
          <button
            type="button"
            className="button"
            onClick={() =>
              listSlices({
                title: `${focused.name} · ${describeRange(selection, session)}`,
                of: { name: focused.nameId, selection },
              })
            }
          >
            List slices
          </button>
        )}
        {(['top-down', 'bottom-up'] as const).map((choice) => (
          <button
            key={choice}
            type="button"
            className="button"
            aria-pressed={choice === direction}
            onClick={() => setLook({ direction: choice, focus: [] })}
          >
            {DIRECTIONS[choice]}
          </button>
        ))}
      </header>
      <div aria-busy={isStale}>
        {graph?.totalNs ? (
          <FlameNodes graph={graph} onFocus={(path) => setLook({ direction, focus: path })} />
        ) : (
          <p className="placeholder">{isStale ? 'Working…' : 'No time is selected.'}</p>
        )}
      </div>
    </div>
  );
}
