import './FlameGraph.css';
import { useCallback, useState } from 'react';
import type { FlameNode, FlameRequest, FlameGraph as Graph, NameId } from '../../electron/protocol/analysis.ts';
import { formatDuration } from '../../electron/protocol/units.ts';
import { sliceColor, toneOf } from '../components/slice-colors.ts';
import { useAnswer } from '../components/use-answer.ts';
import { listSlices } from '../state/panels.ts';
import { useShell } from '../state/shell.ts';
import type { TraceSession } from '../state/trace.ts';
import { describeRange, RangeTitle, useRange } from './range.tsx';

const LEVEL_PX = 18;

/** A node narrower than this has no room for a letter and an ellipsis. */
const MIN_LABELLED_SHARE = 0.02;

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
          <Nodes graph={graph} onFocus={(path) => setLook({ direction, focus: path })} />
        ) : (
          <p className="placeholder">{isStale ? 'Working…' : 'No time is selected.'}</p>
        )}
      </div>
    </div>
  );
}

function Nodes({
  graph: { nodes, totalNs, focusNs, focusDepth },
  onFocus,
}: {
  graph: Graph;
  onFocus(path: NameId[]): void;
}) {
  const colorBy = useShell((state) => (state.settings.colorBy === 'role' ? 'role' : 'name'));
  const pathTo = (node?: FlameNode): NameId[] => (node ? [...pathTo(nodes[node.parent]), node.nameId] : []);
  const describe = (name: string, widthNs: number) =>
    `${name}: ${formatDuration(widthNs, 3)}, ${((widthNs / totalNs) * 100).toFixed(1)}%`;
  return (
    <div className="flame-graph" style={{ height: ((nodes.at(-1)?.depth ?? 0) + 2) * LEVEL_PX }}>
      <button
        type="button"
        className="ellipsis"
        style={{ width: '100%', background: 'var(--hover)' }}
        onClick={() => onFocus([])}
      >
        {describe('All', totalNs)}
      </button>
      {nodes.map((node) => {
        const share = Math.min(1, node.widthNs / focusNs);
        const label = describe(node.name, node.widthNs);
        const style = {
          top: (node.depth + 1) * LEVEL_PX,
          left: `${(node.offsetNs / focusNs) * 100}%`,
          width: `${share * 100}%`,
          background: sliceColor(toneOf(colorBy, node.colorKey, node.role, 0)),
        };
        return (
          <button
            key={`${node.parent} ${node.nameId}`}
            type="button"
            className="ellipsis"
            aria-label={label}
            title={label}
            data-above-focus={node.depth < focusDepth - 1}
            style={style}
            onClick={() => onFocus(pathTo(node))}
          >
            {share >= MIN_LABELLED_SHARE && label}
          </button>
        );
      })}
    </div>
  );
}
