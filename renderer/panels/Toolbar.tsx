import './Bars.css';
import { Download, FolderOpen, Maximize, ScanSearch, TriangleAlert, ZoomIn, ZoomOut } from 'lucide-react';
import { countOf } from '../../electron/protocol/units.ts';
import { IconButton } from '../components/IconButton.tsx';
import { runCommand } from '../state/commands.ts';
import { useSelection } from '../state/selection.ts';
import { shell, useShell } from '../state/shell.ts';
import type { TraceSession } from '../state/trace.ts';

export function Toolbar({ session }: { session: TraceSession }) {
  const trace = useShell((state) => state.trace);
  const canExport = useShell((state) => !state.task && state.trace?.status !== 'engine-stopped');
  const hasSelection = useSelection((state) => state.details !== undefined);
  const { problems } = session.overview;
  return (
    <header className="toolbar">
      <button type="button" className="button" onClick={() => shell.chooseFile()}>
        <FolderOpen size={14} />
        Open
      </button>
      <button type="button" className="button" disabled={!canExport} onClick={() => shell.exportTrace()}>
        <Download size={14} />
        Export
      </button>
      <hr />
      <h1 className="ellipsis" title={trace?.path}>
        {trace?.name}
      </h1>
      {problems.length > 0 && (
        <button type="button" className="button" onClick={() => runCommand('show-problems')}>
          <TriangleAlert size={14} color={`var(--${problems[0]?.severity === 'loss' ? 'loss' : 'repair'})`} />
          {countOf(problems.length, 'problem')}
        </button>
      )}
      <span className="spacer" />
      <IconButton icon={ZoomOut} label="Zoom out" shortcut="S" onClick={() => runCommand('zoom-out')} />
      <IconButton icon={ZoomIn} label="Zoom in" shortcut="W" onClick={() => runCommand('zoom-in')} />
      <IconButton
        icon={ScanSearch}
        label="Fit selection"
        shortcut="F"
        disabled={!hasSelection}
        onClick={() => runCommand('fit-selection')}
      />
      <IconButton icon={Maximize} label="Fit whole trace" shortcut="0" onClick={() => runCommand('fit-trace')} />
    </header>
  );
}
