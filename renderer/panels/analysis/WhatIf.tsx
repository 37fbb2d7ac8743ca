import { X } from 'lucide-react';
import { useCallback } from 'react';
import {
  describeLimit,
  describePrediction,
  describeReplay,
  PRESETS,
  type Preset,
} from '../../../electron/protocol/prediction.ts';
import { IconButton } from '../../components/IconButton.tsx';
import { useAnswer } from '../../components/use-answer.ts';
import { useSelection } from '../../state/selection.ts';
import type { TraceSession } from '../../state/trace.ts';
import { editChange, keyOfChange, type TitledChange, useWhatIf, whatIf } from '../../state/what-if.ts';
import { PredictedTimeline } from './PredictedTimeline.tsx';
import './WhatIf.css';
import { describeRange } from '../range.tsx';
import { Answered } from './WindowBar.tsx';

export function WhatIf({ session }: { session: TraceSession }) {
  const { engine, overview } = session;
  const { changes, afterWarmUp } = useWhatIf();
  const replayed = afterWarmUp ?? overview.bounds;
  const range = useSelection((state) => state.range);
  const asked = useAnswer(useCallback(() => engine.predict(replayed, changes), [engine, replayed, changes]));
  const ranks = [...new Set(overview.sources.flatMap(({ rank }) => rank ?? []))];
  return (
    <div className="sheet">
      <header>
        <strong>What if…</strong>
        <select
          aria-label="Add a ready-made change"
          value=""
          onChange={({ target: { value } }) =>
            whatIf(PRESETS[value as Preset], { kind: 'preset', preset: value as Preset })
          }
        >
          <option value="">Add a ready-made change</option>
          {Object.entries(PRESETS).map(([preset, title]) => (
            <option key={preset} value={preset}>
              {title}
            </option>
          ))}
        </select>
        <button
          type="button"
          className="button outlined"
          disabled={!range}
          onClick={() => range && whatIf(describeRange(range, session), { kind: 'range', selection: range })}
        >
          Add the selection
        </button>
        {afterWarmUp && <span className="muted">The warm-up is left out.</span>}
      </header>
      <div className="what-if">
        <section aria-label="Changes">
          {changes.map((change) => (
            <ChangeControls key={keyOfChange(change)} change={change} ranks={ranks.length > 1 ? ranks : []} />
          ))}
          {!changes.length && (
            <p className="muted">
              Add a change here, or with “What if…” on a finding, a highlighted row or a slice’s details.
            </p>
          )}
        </section>
        <section aria-label="Prediction" aria-busy={asked.isStale}>
          <Answered asked={asked}>
            {(prediction) => (
              <>
                <p role="status">
                  <strong className="number">{describePrediction(prediction)}</strong> {describeLimit(prediction)}
                </p>
                <PredictedTimeline view={prediction} />
                <p className="muted">{[describeReplay(prediction), ...prediction.assumptions].join(' ')}</p>
              </>
            )}
          </Answered>
        </section>
      </div>
    </div>
  );
}

function ChangeControls({ change, ranks }: { change: TitledChange; ranks: number[] }) {
  const { title, target, factor, rank } = change;
  const percent = Math.round(100 * factor);
  return (
    <article>
      <p>
        <span className="ellipsis" title={title}>
          {title}
        </span>
        {ranks.length > 0 && (
          <select
            aria-label={`Ranks of ${title}`}
            value={rank ?? ''}
            onChange={({ target: { value } }) => editChange(change, { rank: value ? Number(value) : undefined })}
          >
            <option value="">All ranks</option>
            {ranks.map((one) => (
              <option key={one} value={one}>
                Rank {one}
              </option>
            ))}
          </select>
        )}
        <IconButton icon={X} label={`Take away ${title}`} onClick={() => editChange(change)} />
      </p>
      {target.kind !== 'preset' && (
        <p>
          <input
            type="range"
            aria-label={`Time of ${title}`}
            max={200}
            value={percent}
            onChange={({ target: { valueAsNumber } }) =>
              editChange(change, { factor: valueAsNumber / 100, isRemoval: !valueAsNumber })
            }
          />
          <span className="number">{percent ? `${percent}% of its time` : 'Removed'}</span>
        </p>
      )}
    </article>
  );
}
