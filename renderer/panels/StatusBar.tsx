import './Bars.css';
import { countOf, formatBytes, formatDuration } from '../../electron/protocol/units.ts';
import { describeKey } from '../state/keyboard.ts';
import { useShell } from '../state/shell.ts';
import type { TraceSession } from '../state/trace.ts';

export function StatusBar({ session }: { session: TraceSession }) {
  const dragPans = useShell((state) => state.settings.dragPans);
  const { totals, bounds } = session.overview;
  return (
    <footer className="status-bar">
      <span>{formatDuration(bounds.endNs - bounds.startNs, 3)}</span>
      <span>{countOf(totals.slices, 'slice')}</span>
      {totals.deviceOps > 0 && <span>{countOf(totals.deviceOps, 'device op')}</span>}
      <span>
        {session.bytes ? formatBytes(session.bytes) : 'Read'} in {(session.loadMs / 1000).toFixed(2)} s
      </span>
      <span className="spacer" />
      <span className="ellipsis">
        <kbd>W</kbd> <kbd>S</kbd> zoom · <kbd>A</kbd> <kbd>D</kbd> pan · drag to {dragPans ? 'pan' : 'select'}, with{' '}
        <kbd>Shift</kbd> to {dragPans ? 'select' : 'pan'} · <kbd>{describeKey('CmdOrCtrl+K')}</kbd> commands ·{' '}
        <kbd>?</kbd> shortcuts
      </span>
    </footer>
  );
}
