import { type ComponentProps, type ReactNode, useMemo } from 'react';
import type { TableRow } from '../../../electron/protocol/analysis.ts';
import { EngineTable } from '../../components/EngineTable.tsx';
import { showEvidence, toggleLaunchCounters, useAnalysis } from '../../state/analysis.ts';
import { selectSample } from '../../state/selection.ts';
import type { TraceSession } from '../../state/trace.ts';
import { useRange } from '../range.tsx';
import { WindowBar } from './WindowBar.tsx';

interface Props extends Partial<Pick<ComponentProps<typeof EngineTable>, 'above' | 'beside' | 'title' | 'onChoose'>> {
  session: TraceSession;
  name: string;
  /** For the bar. */
  children?: ReactNode;
}

/** What an `EngineTable` is told of a declared analysis. */
export function declaredProps({ overview }: TraceSession, name: string) {
  const analysis = overview.analyses.find((one) => one.name === name);
  if (!analysis) throw new Error(`The engine has no analysis "${name}"`);
  return { noun: analysis.noun, firstSort: analysis.sort, whenEmpty: analysis.whenEmpty };
}

/** The table of an analysis, whose rows each lead to their slices. */
export function Listing({ session, name, children, ...rest }: Props) {
  const selection = useRange(session);
  return (
    <EngineTable
      key={name}
      engine={session.engine}
      spec={useMemo(() => ({ kind: 'analysis', name, selection }), [name, selection])}
      title={
        <>
          <WindowBar session={session} />
          {children}
        </>
      }
      choosesOnMove
      onChoose={({ key, cells }, column) =>
        showEvidence(
          cells.find((cell) => typeof cell === 'string' && cell)?.toString() ?? declaredProps(session, name).noun,
          { kind: 'row', analysis: name, selection, key, column },
        )
      }
      {...declaredProps(session, name)}
      {...rest}
    />
  );
}

export function Launches({ session }: { session: TraceSession }) {
  const areShown = useAnalysis((state) => state.areCountersShown);
  return (
    <Listing session={session} name="launches">
      <button
        type="button"
        className="button outlined"
        title="Show them as tracks"
        aria-pressed={areShown}
        disabled={session.overview.isLive}
        onClick={toggleLaunchCounters}
      >
        Queue depth and copy bandwidth
      </button>
    </Listing>
  );
}

/** A row leads to the counter's highest sample. */
export function Counters({ session }: { session: TraceSession }) {
  const { engine, tracks } = session;
  const range = useRange(session);
  async function goToPeak({ cells: [name, of] }: TableRow) {
    const found = [...tracks.values()].find(
      ({ track, group }) => track.values && track.name === name && group.name === of,
    );
    const figures = found && (await engine.counterFigures(found.track.id, range));
    const sample = figures && (await engine.sample(found.track.id, figures.peakAt));
    if (sample) selectSample(sample, { showDetails: false });
  }
  return <Listing session={session} name="counters" onChoose={goToPeak} />;
}
