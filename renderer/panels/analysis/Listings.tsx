import { type ComponentProps, type ReactNode, useMemo } from 'react';
import type { GroupedKind } from '../../../electron/protocol/analysis.ts';
import { EngineTable } from '../../components/EngineTable.tsx';
import { showEvidence, toggleLaunchCounters, useAnalysis } from '../../state/analysis.ts';
import type { TraceSession } from '../../state/trace.ts';
import { useRange } from '../range.tsx';
import { WindowBar } from './WindowBar.tsx';

interface Props
  extends Pick<ComponentProps<typeof EngineTable>, 'noun' | 'firstSort' | 'above' | 'beside' | 'whenEmpty'> {
  session: TraceSession;
  kind: GroupedKind;
  /** For the bar. */
  children?: ReactNode;
}

/** A table of the window, whose rows each lead to their slices. */
export function Listing({ session, kind, children, ...rest }: Props) {
  const selection = useRange(session);
  return (
    <EngineTable
      key={kind}
      engine={session.engine}
      spec={useMemo(() => ({ kind, selection }), [kind, selection])}
      title={
        <>
          <WindowBar session={session} />
          {children}
        </>
      }
      choosesOnMove
      onChoose={({ key, cells }, column) =>
        showEvidence(String(cells[0]), { kind: 'row', table: kind, selection, key, column })
      }
      {...rest}
    />
  );
}

export const largestFirst = (column: number) => ({ column, descending: true });

export function BlockingCalls({ session }: { session: TraceSession }) {
  return (
    <Listing
      session={session}
      kind="blocking-calls"
      noun="call site"
      firstSort={largestFirst(3)}
      whenEmpty="No call blocks the host here."
    />
  );
}

export function Launches({ session }: { session: TraceSession }) {
  const areShown = useAnalysis((state) => state.areCountersShown);
  return (
    <Listing
      session={session}
      kind="launches"
      noun="name"
      firstSort={largestFirst(2)}
      whenEmpty="No device work here has its launch in the trace."
    >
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
