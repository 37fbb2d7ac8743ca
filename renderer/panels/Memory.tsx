import './Memory.css';
import { RefreshCw } from 'lucide-react';
import { useCallback, useMemo, useState } from 'react';
import type { MemorySummary, TableRow, TableSpec } from '../../electron/protocol/analysis.ts';
import { formatBytes, formatCount, formatDuration } from '../../electron/protocol/units.ts';
import { EngineTable } from '../components/EngineTable.tsx';
import { IconButton } from '../components/IconButton.tsx';
import { useAnswer } from '../components/use-answer.ts';
import { selectSlice } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';

const [FREED, LIFETIME, START] = [4, 5, 6];
const BY_START = { column: START, descending: false };

/** A bar for each object's lifetime, below the live bytes on the same axis. A live recording's holds still. */
export function Memory({ session: { engine, overview } }: { session: TraceSession }) {
  const [onlyUnfreed, setOnlyUnfreed] = useState(false);
  const [refreshes, setRefreshes] = useState(0);
  const { isLive } = overview;
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is read again on request, and when the recording ends.
  const { spec, bounds } = useMemo(
    () => ({ spec: { kind: 'memory', onlyUnfreed } satisfies TableSpec, bounds: overview.bounds }),
    [engine, onlyUnfreed, refreshes, isLive],
  );
  const { answer: summary } = useAnswer(useCallback(async () => spec && engine.memorySummary(), [engine, spec]));
  const spanNs = bounds.endNs - bounds.startNs || 1;
  return (
    <EngineTable
      engine={engine}
      spec={spec}
      firstSort={BY_START}
      title={
        summary && (
          <>
            <strong>Peak {formatBytes(summary.peakBytes)}</strong>
            <button
              type="button"
              className={`button outlined${summary.unfreed && !isLive ? ' leaks' : ''}`}
              title="Show only these"
              aria-pressed={onlyUnfreed}
              disabled={!summary.unfreed && !onlyUnfreed}
              onClick={() => setOnlyUnfreed(!onlyUnfreed)}
            >
              {describeUnfreed(summary, isLive)}
            </button>
            {isLive && (
              <IconButton
                icon={RefreshCw}
                label="Catch up with the recording"
                onClick={() => setRefreshes(refreshes + 1)}
              />
            )}
          </>
        )
      }
      noun="object"
      choosesOnMove
      onChoose={({ key }) => selectSlice(key, { showDetails: false })}
      drawing={{
        heading: summary && <LiveBytes summary={summary} spanNs={spanNs} />,
        cell: (cells) => <Lifetime cells={cells} spanNs={spanNs} />,
      }}
    />
  );
}

function describeUnfreed({ unfreed, unfreedBytes }: MemorySummary, isLive: boolean): string {
  if (!unfreed) return 'All freed';
  return `${formatCount(unfreed)} ${isLive ? 'alive' : 'never freed'}, ${formatBytes(unfreedBytes)}`;
}

function LiveBytes({ summary: { liveBytes, peakBytes }, spanNs }: { summary: MemorySummary; spanNs: number }) {
  const [bin, setBin] = useState<number>();
  const bins = liveBytes.length;
  const steps = Array.from(liveBytes, (bytes) => `V${1 - bytes / (peakBytes || 1)}h1`).join('');
  return (
    <span
      className="live-bytes"
      onPointerMove={({ clientX, currentTarget }) => {
        const { left, width } = currentTarget.getBoundingClientRect();
        setBin(Math.max(0, Math.min(bins - 1, Math.floor(((clientX - left) / width) * bins))));
      }}
      onPointerLeave={() => setBin(undefined)}
    >
      <span>
        <span>
          {bin === undefined
            ? 'Live bytes'
            : `${formatBytes(liveBytes[bin] ?? 0)} at ${formatDuration(Math.round((spanNs * bin) / bins), 1)}`}
        </span>
        <span>{formatDuration(spanNs, 1)}</span>
      </span>
      <svg viewBox={`0 0 ${bins} 1`} preserveAspectRatio="none" role="img" aria-label="Live bytes over time">
        <path d={`M0 1${steps}V1z`} />
      </svg>
    </span>
  );
}

function Lifetime({ cells, spanNs }: { cells: TableRow['cells']; spanNs: number }) {
  const left = Math.min(1, Number(cells[START]) / spanNs);
  const width = Math.min(1 - left, Number(cells[LIFETIME]) / spanNs);
  return (
    <span
      className={cells[FREED] === 'never' ? 'lifetime leaks' : 'lifetime'}
      title={`From ${formatDuration(Number(cells[START]))}`}
      style={{ marginLeft: `${left * 100}%`, width: `${width * 100}%` }}
    />
  );
}
