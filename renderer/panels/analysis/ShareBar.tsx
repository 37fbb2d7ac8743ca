import './ShareBar.css';
import { formatDuration, formatPercent, type Nanoseconds } from '../../../electron/protocol/units.ts';

export interface Share {
  title: string;
  color: string;
  ns: Nanoseconds;
  choose(): void;
}

/** Parts of a whole as one bar, and below it as figures. Both lead to the parts' slices. */
export function ShareBar({ shares }: { shares: Share[] }) {
  const shown = shares.filter(({ ns }) => ns > 0);
  const allNs = shown.reduce((sum, { ns }) => sum + ns, 0);
  const percent = (ns: number) => formatPercent((100 * ns) / allNs);
  return (
    <>
      <div className="share-bar" aria-hidden>
        {shown.map(({ title, color, ns, choose }) => (
          <button
            key={title}
            type="button"
            tabIndex={-1}
            title={`${title}: ${percent(ns)}`}
            style={{ flexGrow: ns / allNs, background: color }}
            onClick={choose}
          />
        ))}
      </div>
      <p className="shares">
        {shown.map(({ title, color, ns, choose }) => (
          <button key={title} type="button" className="number" title={formatDuration(ns)} onClick={choose}>
            <i style={{ background: color }} />
            {title} <strong>{formatDuration(ns, 1)}</strong> <span className="muted">{percent(ns)}</span>
          </button>
        ))}
      </p>
    </>
  );
}
