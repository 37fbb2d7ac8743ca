import './ShareBar.css';
import './Steps.css';
import { type PointerEvent, useCallback, useMemo, useState } from 'react';
import { PART_COLORS } from '../../../electron/protocol/colors.ts';
import { PARTS, type Step } from '../../../electron/protocol/insights.ts';
import { chartSteps } from '../../../electron/protocol/step-chart.ts';
import { formatDuration } from '../../../electron/protocol/units.ts';
import { EngineTable } from '../../components/EngineTable.tsx';
import { useAnswer } from '../../components/use-answer.ts';
import { goToRepetition, goToStep } from '../../state/analysis.ts';
import { clearSelection, useSelection } from '../../state/selection.ts';
import { shell } from '../../state/shell.ts';
import type { TraceSession } from '../../state/trace.ts';
import { declaredProps } from './Listings.tsx';
import { WindowBar } from './WindowBar.tsx';

export function Steps({ session }: { session: TraceSession }) {
  const { engine, overview } = session;
  // A live recording's steps hold still, like its other figures.
  const [firstBounds] = useState(overview.bounds);
  const bounds = overview.isLive ? firstBounds : overview.bounds;
  const { answer: steps = [] } = useAnswer(useCallback(() => engine.steps(bounds), [engine, bounds]));
  async function choose(step?: Step) {
    if (step?.slice !== undefined) goToStep((await engine.details(step.slice)).slice);
    else if (step)
      goToRepetition({
        startNs: bounds.startNs + step.startNs,
        endNs: bounds.startNs + step.startNs + step.durationNs,
      });
  }
  return (
    <EngineTable
      engine={engine}
      spec={useMemo(() => ({ kind: 'analysis', name: 'steps', selection: bounds }), [bounds])}
      {...declaredProps(session, 'steps')}
      title={
        <>
          <WindowBar session={session} />
          <StepChooser session={session} />
        </>
      }
      choosesOnMove
      onChoose={({ key }) => choose(steps[key])}
      beside={steps.length > 0 && <Chart steps={steps} onChoose={choose} />}
    />
  );
}

function StepChooser({ session: { overview, hints } }: { session: TraceSession }) {
  const names = [...new Set([...overview.stepCandidates, ...(hints?.stepBy ? [hints.stepBy] : [])])];
  if (!names.length || overview.isLive) return null;
  function choose(name: string) {
    clearSelection();
    shell.chooseStep(name || undefined);
  }
  return (
    <select
      className="step-chooser"
      aria-label="What marks a step"
      value={hints?.stepBy ?? ''}
      onChange={({ target }) => choose(target.value)}
    >
      <option value="">Steps as the trace marks them</option>
      {names.map((name) => (
        <option key={name} value={name}>
          Each {name} is a step
        </option>
      ))}
    </select>
  );
}

function Chart({ steps, onChoose }: { steps: Step[]; onChoose(step?: Step): void }) {
  const selected = useSelection(({ range }) => range?.step);
  const [hovered, setHovered] = useState<Step>();
  const { columns, width, topNs, paths, hostPath, legend } = useMemo(() => chartSteps(steps), [steps]);
  const stepAt = ({ clientX, currentTarget }: Pick<PointerEvent, 'clientX' | 'currentTarget'>) => {
    const box = currentTarget.getBoundingClientRect();
    return columns[Math.floor(((clientX - box.left) / box.width) * width)];
  };
  return (
    <aside className="step-chart">
      <p className="muted number ellipsis">
        {hovered
          ? `${hovered.title}: ${formatDuration(hovered.durationNs, 1)}`
          : `Up to ${formatDuration(topNs, 1)}. The line is the host’s time.`}
      </p>
      <svg
        viewBox={`0 -0.02 ${width} 1.02`}
        preserveAspectRatio="none"
        role="img"
        aria-label="Step times"
        onPointerMove={(event) => setHovered(stepAt(event))}
        onPointerLeave={() => setHovered(undefined)}
        onPointerUp={(event) => onChoose(stepAt(event))}
      >
        {paths.map(({ part, path }) => (
          <path key={part} fill={PART_COLORS[part]} d={path}>
            <title>{PARTS[part]}</title>
          </path>
        ))}
        <path className="host" d={hostPath} />
        <path
          className="others"
          d={columns
            .map(({ slice }, at) => (selected === undefined || slice === selected ? '' : `M${at} -1h1V1h-1z`))
            .join('')}
        />
      </svg>
      <p className="shares muted">
        {legend.map((part) => (
          <span key={part}>
            <i style={{ background: PART_COLORS[part] }} />
            {PARTS[part]}
          </span>
        ))}
      </p>
    </aside>
  );
}
