import { useMemo } from 'react';
import type { TableSpec } from '../../electron/protocol/analysis.ts';
import { EngineTable } from '../components/EngineTable.tsx';
import { listSlices, usePanels } from '../state/panels.ts';
import { useSearch } from '../state/search.ts';
import { selectSlice } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';
import { declaredProps } from './analysis/Listings.tsx';
import { describeRange, RangeTitle, useRange } from './range.tsx';

const BY_START = { column: 2, descending: false };
const BY_DURATION = { column: 3, descending: true };

export function Statistics({ session }: { session: TraceSession }) {
  const selection = useRange(session);
  const spec = useMemo((): TableSpec => ({ kind: 'analysis', name: 'statistics', selection }), [selection]);
  return (
    <EngineTable
      engine={session.engine}
      spec={spec}
      {...declaredProps(session, 'statistics')}
      title={<RangeTitle session={session} />}
      onChoose={({ key, cells }) =>
        listSlices({ title: `${cells[0]} · ${describeRange(selection, session)}`, of: { name: key, selection } })
      }
    />
  );
}

export function Kernels({ session }: { session: TraceSession }) {
  const selection = useRange(session);
  const spec = useMemo((): TableSpec => ({ kind: 'kernels', selection }), [selection]);
  return (
    <EngineTable
      engine={session.engine}
      spec={spec}
      firstSort={BY_START}
      title={<RangeTitle session={session} />}
      noun="kernel"
      choosesOnMove
      onChoose={({ key }) => selectSlice(key, { showDetails: false })}
    />
  );
}

export function Slices({ session }: { session: TraceSession }) {
  const listing = usePanels((state) => state.listing);
  const matchesVersion = useSearch((state) => listing?.of === 'matches' && !session.overview.isLive && state.version);
  // biome-ignore lint/correctness/useExhaustiveDependencies: new matches need the table opened again.
  const spec = useMemo(
    (): TableSpec | undefined => listing && { kind: 'slices', of: listing.of },
    [listing, matchesVersion],
  );
  if (!listing || !spec)
    return <p className="placeholder">Click a row of the statistics, or a search’s count, to list its slices here.</p>;
  return (
    <EngineTable
      engine={session.engine}
      spec={spec}
      firstSort={BY_DURATION}
      title={<strong className="ellipsis">{listing.title}</strong>}
      noun="slice"
      choosesOnMove
      onChoose={({ key }) => selectSlice(key, { showDetails: false })}
    />
  );
}
