import { thinSliceColor, toneOf } from '../../../electron/protocol/colors.ts';
import type { PredictedView } from '../../../electron/protocol/prediction.ts';
import { formatDuration } from '../../../electron/protocol/units.ts';

const WIDTH = 1000;

/** One step as it was measured, above the same step as it is predicted, on one scale. */
export function PredictedTimeline({ view: { title, rows } }: { view: PredictedView }) {
  const lengthNs = rows.reduce((most, { bars }) => bars.reduce((own, { ns }) => Math.max(own, ns[1], ns[3]), most), 1);
  const toX = (ns: number) => (WIDTH * Math.max(0, ns)) / lengthNs;
  return (
    <div className="predicted" role="img" aria-label={`${title}, measured and predicted`}>
      {['Measured', 'Predicted'].map((side, place) => (
        <div key={side}>
          <strong>{side}</strong>
          <span className="muted number">{place ? '' : `${title}, on a scale of ${formatDuration(lengthNs, 1)}`}</span>
          {rows.map(({ name, bars }, row) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: threads can share a name.
            <div key={row}>
              <span className="ellipsis muted" title={name}>
                {name}
              </span>
              <svg viewBox={`0 0 ${WIDTH} 1`} preserveAspectRatio="none" aria-hidden>
                {[...new Set(bars.map(({ role }) => role))].map((role) => (
                  <path
                    key={role}
                    fill={thinSliceColor(toneOf('role', 0, role, 0, 0))}
                    d={bars
                      .filter((bar) => bar.role === role)
                      .map(
                        ({ ns }) =>
                          `M${toX(ns[2 * place] ?? 0)} 0H${toX(ns[2 * place + 1] ?? 0)}V1H${toX(ns[2 * place] ?? 0)}z`,
                      )
                      .join('')}
                  />
                ))}
              </svg>
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
