import { useCallback } from 'react';
import type { SliceRef } from '../../electron/protocol/engine.ts';
import { countOf, formatDuration } from '../../electron/protocol/units.ts';
import { useAnswer } from '../components/use-answer.ts';
import { listSlices } from '../state/panels.ts';
import { selectSlice } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';

/** The durations of all slices with the selected one's name. */
export function Histogram({ slice, session: { engine, overview } }: { slice: SliceRef; session: TraceSession }) {
  const { answer: histogram, isStale } = useAnswer(useCallback(() => engine.histogram(slice.id), [engine, slice.id]));
  if (!histogram?.count) return <section aria-label="Durations" aria-busy={isStale} />;
  const { bins, count, maxNs, nameId } = histogram;
  const most = Math.max(...bins.map((bin) => bin.count));
  const own = Number.isFinite(slice.durNs) && !isStale ? bins.findLastIndex(({ fromNs }) => fromNs <= slice.durNs) : -1;
  return (
    <section className="histogram" aria-label="Durations" aria-busy={isStale}>
      <h3>
        Durations of
        <button
          type="button"
          className="link"
          onClick={() => listSlices({ title: slice.name, of: { name: nameId, selection: overview.bounds } })}
        >
          {countOf(count, 'slice')}
        </button>
        with this name
      </h3>
      <div className="bars">
        {bins.map(({ fromNs, count: inBin, longest }, index) => {
          const label = `${countOf(inBin, 'slice')} from ${formatDuration(fromNs, 2)} to ${formatDuration(bins[index + 1]?.fromNs ?? maxNs, 2)}`;
          return (
            <button
              key={fromNs}
              type="button"
              aria-label={label}
              title={`${label}. Click for the longest.`}
              aria-current={index === own}
              disabled={!inBin}
              onClick={() => longest !== undefined && selectSlice(longest)}
            >
              {/* By square root, so that one outlier shows beside a million others. */}
              <span style={{ height: inBin ? `max(3px, ${Math.sqrt(inBin / most) * 100}%)` : 0 }} />
            </button>
          );
        })}
      </div>
      <p className="muted number">
        <span>{formatDuration(bins[0]?.fromNs ?? 0, 2)}</span>
        <span>{formatDuration(maxNs, 2)}</span>
      </p>
    </section>
  );
}
