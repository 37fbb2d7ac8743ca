import './Compare.css';
import { ArrowLeftRight } from 'lucide-react';
import { useCallback, useRef, useState } from 'react';
import {
  type Change,
  type ChangeNode,
  type Comparison,
  describeBasis,
  describeCoverage,
  formatChange,
  formatGrowth,
  formatPercentChange,
  numberedSteps,
} from '../../../electron/protocol/comparison.ts';
import { formatFigure } from '../../../electron/protocol/figures.ts';
import type { Evidence } from '../../../electron/protocol/insights.ts';
import { formatDuration } from '../../../electron/protocol/units.ts';
import { SmallCsvButtons } from '../../components/CsvButtons.tsx';
import { IconButton } from '../../components/IconButton.tsx';
import { Tree, type TreeNode } from '../../components/Tree.tsx';
import { useAnswer } from '../../components/use-answer.ts';
import { chooseOther, chooseOtherSteps, showEvidence, uploadOther, useAnalysis } from '../../state/analysis.ts';
import { IS_SERVED, useShell } from '../../state/shell.ts';
import type { TraceSession } from '../../state/trace.ts';
import { StepsInput } from './StepsInput.tsx';
import { Answered } from './WindowBar.tsx';

const MAX_STEPS = 100;
const MAX_FIGURES = 10;

export function Compare({ session: { engine, name, overview, isPreview } }: { session: TraceSession }) {
  const other = useAnalysis((state) => state.other);
  const [byPhase, setByPhase] = useState(true);
  const steps = useAnalysis((state) => state.steps);
  const asked = useAnswer(
    useCallback(async () => other && engine.compare(other.profile, other.is, steps?.choice), [engine, other, steps]),
  );
  const choices = <Choices isFirst={!other} disabled={overview.isLive || Boolean(isPreview)} />;
  if (!other) {
    return (
      <div className="placeholder compare-start">
        <p>See what changed from another run: for each step, by phase, op and input shape.</p>
        {choices}
        {IS_SERVED && (
          <p>
            A file from this computer is sent to the server. For a trace that is there already, start the server with{' '}
            <code>--compare PATH</code>.
          </p>
        )}
      </div>
    );
  }
  const side = (title: string, isOther: boolean) => (
    <>
      <span className="muted">{title}</span>
      <strong className="ellipsis">{isOther ? other.name : name}</strong>
      <StepsInput
        label={`Steps ${title.toLowerCase()}`}
        steps={isOther ? other.steps : steps}
        onChoose={isOther ? chooseOtherSteps : (chosen) => useAnalysis.setState({ steps: chosen })}
      />
    </>
  );
  const hasPhases = (asked.answer?.phases.length ?? 0) > 1;
  const isByPhase = byPhase && hasPhases;
  const roots = (isByPhase ? asked.answer?.phases : asked.answer?.ops) ?? [];
  const leaves = (nodes: ChangeNode[], path: string[]): (string | number)[][] =>
    nodes.flatMap((node) =>
      node.children.length
        ? leaves(node.children, [...path, node.name])
        : [[[...path, node.name].join(' › '), node.beforeNs, node.afterNs, node.changeNs]],
    );
  return (
    <div className="sheet">
      <header>
        {side('Before', other.is === 'before')}
        <IconButton
          icon={ArrowLeftRight}
          label="Swap before and after"
          onClick={() => useAnalysis.setState({ other: { ...other, is: other.is === 'before' ? 'after' : 'before' } })}
        />
        {side('After', other.is === 'after')}
        {choices}
        {hasPhases && (
          <button type="button" className="button outlined" aria-pressed={byPhase} onClick={() => setByPhase(!byPhase)}>
            By phase
          </button>
        )}
        <SmallCsvButtons
          name="comparison"
          columns={['Name', ...['Before', 'After', 'Change'].map((title) => ({ title, type: 'duration' as const }))]}
          cells={leaves(roots, [])}
        />
      </header>
      <Answered asked={asked}>
        {(comparison) => (
          <div className="side-by-side comparison">
            <Totals comparison={comparison} />
            <div>
              <Tree
                label="Changes"
                roots={treeOf(roots, [], {
                  byPhase: isByPhase,
                  steps: steps?.choice,
                  unit: comparison.basis[other.is === 'before' ? 'after' : 'before'].unit,
                })}
                headings={
                  <>
                    <th>{isByPhase ? 'Phase, op' : 'Op'}, input shapes and kernel</th>
                    {['Before', 'After', 'Change', ''].map((title) => (
                      <th key={title} className="number">
                        {title}
                      </th>
                    ))}
                  </>
                }
              />
            </div>
          </div>
        )}
      </Answered>
    </div>
  );
}

function Choices({ isFirst, disabled }: { isFirst: boolean; disabled: boolean }) {
  const given = useShell((state) => state.served?.compared);
  const isUploading = useAnalysis((state) => state.isUploading);
  const picker = useRef<HTMLInputElement>(null);
  const button = (text: string, onClick: () => void, isPrimary = false) => (
    <button
      type="button"
      className={`button ${isPrimary ? 'primary' : 'outlined'}`}
      disabled={disabled || isUploading}
      onClick={onClick}
    >
      {text}
    </button>
  );
  const another = isFirst ? 'Compare with a trace…' : 'Another trace…';
  if (!IS_SERVED)
    return (
      <span className="choices">
        {button(another, () => chooseOther('files'), isFirst)}
        {button('A folder…', () => chooseOther('folder'))}
      </span>
    );
  return (
    <span className="choices">
      {given && button(isFirst ? `Compare with ${given}` : 'The server’s', () => chooseOther('given'), isFirst)}
      {button(isUploading ? 'Sending…' : another, () => picker.current?.click(), isFirst && !given)}
      <input
        type="file"
        hidden
        ref={picker}
        onChange={({ target }) => {
          if (target.files?.[0]) uploadOther(target.files[0]);
          target.value = '';
        }}
      />
    </span>
  );
}

function Cells({ change }: { change: Change }) {
  const tone = `number ${!change.changeNs || change.isWithinSpread ? 'muted' : change.changeNs > 0 ? 'worse' : 'better'}`;
  return (
    <>
      <td className="number">{formatDuration(change.beforeNs, 1)}</td>
      <td className="number">{formatDuration(change.afterNs, 1)}</td>
      <td className={tone}>{formatChange(change.changeNs)}</td>
      <td className={tone}>{formatGrowth(change)}</td>
    </>
  );
}

const treeOf = (
  nodes: ChangeNode[],
  above: string[],
  of: Omit<Extract<Evidence, { kind: 'change' }>, 'kind' | 'path'>,
): TreeNode[] =>
  nodes.map((node, place) => {
    const path = [...above, node.name];
    const name = (node.shortName ?? node.name) || '(none)';
    return {
      key: node.name,
      name,
      title: `${node.name}\nOperations: ${node.beforeCount} before, ${node.afterCount} after`,
      cells: <Cells change={node} />,
      startsOpen: of.byPhase && !place && !above.length,
      children: () => treeOf(node.children, path, of),
      choose: () => showEvidence(name, { kind: 'change', path, ...of }),
    };
  });

function Totals({ comparison }: { comparison: Comparison }) {
  const { totals, steps, figures, setUp, coverage, doubts, warnings } = comparison;
  const rows = (changes: Change[]) =>
    changes.map((change) => (
      <tr key={change.name}>
        <td>{change.name}</td>
        <Cells change={change} />
      </tr>
    ));
  return (
    <aside>
      <table className="figures" aria-label="Totals">
        <thead>
          <tr>
            <th>For one step and device</th>
            <th>Before</th>
            <th>After</th>
            <th>Change</th>
            <th />
          </tr>
        </thead>
        <tbody>{rows(totals.slice(0, 2))}</tbody>
      </table>
      <p className="muted">{describeBasis(comparison).join(' ')}</p>
      {[...doubts, ...warnings].map(({ side, text }) => (
        <p key={side + text} className="warning">
          {side === 'before' ? 'Before' : 'After'}: {text}.
        </p>
      ))}
      {setUp.length > 0 && (
        <p className="warning">
          {setUp
            .map(({ name, before, after }) => `${name}: ${before || 'unknown'} → ${after || 'unknown'}`)
            .join(' · ')}
        </p>
      )}
      <p className="muted">
        {describeCoverage('Ops with their shapes', coverage.opsAndShapes)}{' '}
        {coverage.kernels.before + coverage.kernels.after > 0 && describeCoverage('Kernel names', coverage.kernels)}
      </p>
      <table className="figures" aria-label="Parts and steps">
        <tbody>
          {rows([...totals.slice(2), ...(steps.length > 1 ? numberedSteps(comparison).slice(0, MAX_STEPS) : [])])}
        </tbody>
      </table>
      {figures.map(({ key, title, type, rows: changes }) => (
        <table key={key} className="figures compared" aria-label={title}>
          <thead>
            <tr>
              <th colSpan={4}>{title}</th>
            </tr>
          </thead>
          <tbody>
            {changes.slice(0, MAX_FIGURES).map(({ name, before, after, changePercent }) => (
              <tr key={name}>
                <td className="ellipsis" title={name}>
                  {name}
                </td>
                <td>{formatFigure(type, before)}</td>
                <td>{formatFigure(type, after)}</td>
                <td className="muted">{formatPercentChange(changePercent)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      ))}
    </aside>
  );
}
