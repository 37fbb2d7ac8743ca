import './Bars.css';
import { describeExit } from '../../../electron/protocol/recording.ts';
import { ROLE_NAMES, Role } from '../../../electron/protocol/roles.ts';
import { countOf, formatBytes, formatDuration } from '../../../electron/protocol/units.ts';
import { sliceColor, toneOf } from '../../components/slice-colors.ts';
import { describeKey } from '../../state/keyboard.ts';
import { useShell } from '../../state/shell.ts';
import type { TraceSession } from '../../state/trace.ts';

export function StatusBar({ session }: { session: TraceSession }) {
  const dragPans = useShell((state) => state.settings.dragPans);
  const isColoredByRole = useShell((state) => state.settings.colorBy === 'role');
  const isRecorded = useShell((state) => state.recording !== undefined);
  const { totals, bounds, programExit } = session.overview;
  return (
    <footer className="status-bar">
      <span>{formatDuration(bounds.endNs - bounds.startNs, 3)}</span>
      <span>{countOf(totals.slices, 'slice')}</span>
      {totals.deviceOps > 0 && <span>{countOf(totals.deviceOps, 'device op')}</span>}
      {!isRecorded && !session.isPreview && (
        <span>
          {session.bytes ? formatBytes(session.bytes) : 'Read'} in {(session.loadMs / 1000).toFixed(2)} s
        </span>
      )}
      {!isRecorded && programExit && <span>The program {describeExit(programExit)}</span>}
      <span className="spacer" />
      {isColoredByRole && <RoleLegend />}
      <span className="ellipsis" hidden={isColoredByRole}>
        <kbd>W</kbd> <kbd>S</kbd> zoom · <kbd>A</kbd> <kbd>D</kbd> pan · drag to {dragPans ? 'pan' : 'select'}, with{' '}
        <kbd>Shift</kbd> to {dragPans ? 'select' : 'pan'} · <kbd>{describeKey('CmdOrCtrl+K')}</kbd> commands ·{' '}
        <kbd>?</kbd> shortcuts
      </span>
    </footer>
  );
}

const LEGEND = [
  Role.Annotation,
  Role.FrameworkOp,
  Role.ApiCall,
  Role.BlockingCall,
  Role.Kernel,
  Role.Communication,
  Role.Copy,
  Role.Fill,
];

function RoleLegend() {
  return (
    <span className="ellipsis legend">
      {LEGEND.map((role) => (
        <span key={role} style={{ background: sliceColor(toneOf('role', 0, role, 0)) }}>
          {ROLE_NAMES[role]}
        </span>
      ))}
    </span>
  );
}
