import './Bars.css';
import { countOf, formatBytes, formatDuration } from '../../electron/protocol/units.ts';
import { useShell } from '../state/shell.ts';
import type { TraceSession } from '../state/trace.ts';

export function StatusBar({ session }: { session: TraceSession }) {
  const trace = useShell((state) => state.trace);
  const { totals, bounds } = session.overview;
  return (
    <footer className="status-bar">
      <span>{formatDuration(bounds.endNs - bounds.startNs, 3)}</span>
      <span>{countOf(totals.slices, 'slice')}</span>
      {totals.deviceOps > 0 && <span>{countOf(totals.deviceOps, 'device op')}</span>}
      {trace && (
        <span>
          {trace.bytes ? formatBytes(trace.bytes) : 'Read'} in {(trace.loadMs / 1000).toFixed(2)} s
        </span>
      )}
      <span className="spacer" />
      <span className="ellipsis">
        <kbd>W</kbd> <kbd>S</kbd> or <kbd>Ctrl</kbd> + wheel to zoom · <kbd>A</kbd> <kbd>D</kbd> or drag to pan
      </span>
    </footer>
  );
}
