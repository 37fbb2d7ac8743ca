import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useCallback } from 'react';
import type { CounterSample } from '../../electron/protocol/engine.ts';
import { formatCount, formatDuration, formatNumber } from '../../electron/protocol/units.ts';
import { Field } from '../components/Field.tsx';
import { IconButton } from '../components/IconButton.tsx';
import { useAnswer } from '../components/use-answer.ts';
import { showAnalysis } from '../state/analysis.ts';
import { moveToSample, selectRange } from '../state/selection.ts';
import type { TraceSession } from '../state/trace.ts';
import { describeRange, useRange } from './range.tsx';

const FIGURES = { min: 'Min', mean: 'Mean over time', max: 'Max', samples: 'Samples' } as const;

/** A counter's sample, beside the counter's statistics over the selected range. */
export function SampleDetails({ sample, session }: { sample: CounterSample; session: TraceSession }) {
  const { engine, tracks, overview } = session;
  const { track, position, count, timeNs, untilNs, value } = sample;
  const range = useRange(session);
  const { answer: figures, isStale } = useAnswer(
    useCallback(() => engine.counterFigures(track, range), [engine, track, range]),
  );
  const place = tracks.get(track);
  function showAlive() {
    selectRange({ startNs: timeNs, endNs: timeNs }, { showStatistics: false });
    showAnalysis('memory');
  }
  return (
    <div className="details">
      <header>
        <span className="role">Counter</span>
        <div className="title selectable">
          <h2>{place?.track.name}</h2>
        </div>
        <IconButton
          icon={ChevronLeft}
          label="Previous sample"
          shortcut="←"
          disabled={!position}
          onClick={() => moveToSample(-1)}
        />
        <IconButton
          icon={ChevronRight}
          label="Next sample"
          shortcut="→"
          disabled={position + 1 === count}
          onClick={() => moveToSample(1)}
        />
      </header>
      <section aria-label="Sample">
        <h3>
          Sample {formatCount(position + 1)} of {formatCount(count)}
        </h3>
        <dl className="selectable">
          <Field name="Value">{formatNumber(value, 15)}</Field>
          <Field name="Time">{formatDuration(timeNs - overview.bounds.startNs)}</Field>
          {untilNs !== undefined && <Field name="Holds for">{formatDuration(untilNs - timeNs)}</Field>}
          {place && <Field name="Of">{place.group.name}</Field>}
        </dl>
        {place?.track.showsMemory && (
          <button type="button" className="link" onClick={showAlive}>
            Show what is alive at this moment
          </button>
        )}
      </section>
      {figures && !isStale && (
        <section aria-label="Counter statistics">
          <h3>{describeRange(range, session, { namesTracks: false })}</h3>
          <dl className="selectable">
            {Object.entries(FIGURES).map(([key, name]) => (
              <Field key={key} name={name}>
                {formatNumber(figures[key as keyof typeof FIGURES])}
              </Field>
            ))}
          </dl>
        </section>
      )}
    </div>
  );
}
