import type { ViewCommand } from '../../electron/protocol/shell.ts';
import { usePanels } from './panels.ts';
import { useSelection } from './selection.ts';
import { scrollToLane, useTracks } from './tracks.ts';
import { fitRange, fitTrace, rangeOf, zoomBy } from './view.ts';

function fitSelection(): void {
  const slice = useSelection.getState().details?.slice;
  if (!slice || Number.isNaN(slice.startNs)) return;
  fitRange(rangeOf(slice));
  scrollToLane(slice.track, slice.lane);
}

const COMMANDS: Record<ViewCommand, () => void> = {
  'zoom-in': () => zoomBy(2),
  'zoom-out': () => zoomBy(1 / 2),
  'fit-trace': fitTrace,
  'fit-selection': fitSelection,
  'toggle-duplicates': () => useTracks.setState(({ showDuplicates }) => ({ showDuplicates: !showDuplicates })),
  'show-problems': () => usePanels.setState({ tab: 'problems' }),
};

export function runCommand(command: ViewCommand): void {
  COMMANDS[command]();
}
