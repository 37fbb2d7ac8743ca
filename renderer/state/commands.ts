import { COMMANDS, type CommandId, isEnabled } from '../../electron/protocol/commands.ts';
import type { ExportRequest } from '../../electron/protocol/shell.ts';
import { DEFAULT_SETTINGS } from '../../electron/protocol/stored.ts';
import { arrange } from '../timeline/arrange.ts';
import { savePicture } from '../timeline/picture.ts';
import { chooseOther, moveToStep, showAnalysis, toggleLaunchCounters } from './analysis.ts';
import { jump, travel } from './history.ts';
import { copyLink } from './links.ts';
import { anchorAt, useMarkers } from './markers.ts';
import { showDialog, showTab, usePanels } from './panels.ts';
import { pointer } from './pointer.ts';
import { clearHighlight, stepMatch, useSearch } from './search.ts';
import {
  clearSelection,
  moveToSample,
  selectedTime,
  selectedTrack,
  selectRange,
  selectRelative,
  stepSelection,
  useSelection,
} from './selection.ts';
import { IS_SERVED, shell, showError, useShell } from './shell.ts';
import { runSql, showSql } from './sql.ts';
import { useTrace } from './trace.ts';
import { NO_ARRANGEMENT, rearrange, revealLane, setCollapsed, togglePinned, useTracks } from './tracks.ts';
import { fitRange, follow, showRange, useView, wholeView, zoomBy } from './view.ts';

function fitSelection(): void {
  const range = selectedTime();
  const { details, latest } = useSelection.getState();
  if (range) jump(() => fitRange(range));
  if (range && details && latest === 'slice') revealLane(details.slice);
}

/** Marks the selection, else the time under the pointer, else the middle of the view. */
function addMarker(): void {
  const view = useView.getState();
  const timeNs = Math.round(view.startNs + (pointer.share ?? 0.5) * (view.endNs - view.startNs));
  const { startNs, endNs } = selectedTime() ?? { startNs: timeNs, endNs: timeNs };
  const name = `${endNs > startNs ? 'Range' : 'Marker'} ${useMarkers.getState().markers.length + 1}`;
  showDialog({
    kind: 'marker',
    marker: {
      name,
      startNs: startNs - view.bounds.startNs,
      endNs: endNs - view.bounds.startNs,
      anchor: anchorAt(selectedTrack()),
    },
  });
}

/** Without a selection, an export has all that the page is limited to. */
function exportAs(kind: ExportRequest['kind'], selection = useTrace.getState().session?.overview.part): void {
  shell.exportAs({ kind, selection, markers: useMarkers.getState().markers });
}

function exportSelection(): void {
  const selection = selectedTime();
  if (selection) exportAs('trace', selection);
  else
    showError('Nothing is selected', 'Drag across the timeline to choose a time range and tracks, then export them.');
}

/** With nothing selected, it starts at the middle of the view, on the first track that has a slice in view. */
function selectSibling(relation: 'previous-sibling' | 'next-sibling'): void {
  const { session } = useTrace.getState();
  if (useSelection.getState().sample) {
    moveToSample(relation === 'next-sibling' ? 1 : -1);
    return;
  }
  if (useSelection.getState().details || !session) {
    selectRelative(relation);
    return;
  }
  stepSelection(async () => {
    const { startNs, endNs } = useView.getState();
    const { pinned, rest } = arrange(session.overview.groups, useTracks.getState());
    for (const { drawn } of [...pinned.byTrack.values(), ...rest.byTrack.values()]) {
      const found = await session.engine.probe(drawn.id, 0, (startNs + endNs) / 2, (endNs - startNs) / 2);
      if (found?.kind === 'slice') return found.slice.id;
    }
    return undefined;
  });
}

function pinSelectedTrack(): void {
  const slice = useSelection.getState().details?.slice;
  const track = slice && useTrace.getState().session?.tracks.get(slice.track)?.track;
  if (track) togglePinned(track);
}

function collapseAll(value: boolean): void {
  const groups = useTrace.getState().session?.overview.groups ?? [];
  setCollapsed([...groups.flatMap(({ tracks }) => tracks), ...(value ? [] : groups)], value);
}

async function openRecordDialog(): Promise<void> {
  const form = await shell.recordForm();
  if (form) showDialog({ kind: 'record', form });
  else showError('Recording works on Linux only', 'Record there with `warpline record`, and open the .warp file here.');
}

function focusField(id: string): void {
  const field = document.getElementById(id) as HTMLInputElement | null;
  field?.focus();
  field?.select();
}

/** Those that are missing here only change a setting. */
const ACTIONS: Partial<Record<CommandId, () => void>> = {
  open: () => shell.chooseFile('here', 'files'),
  'open-folder': () => shell.chooseFile('here', 'folder'),
  'open-in-new-window': () => shell.chooseFile('new-window', 'files'),
  'open-sample': () => shell.openSample(),
  'new-window': () => shell.newWindow(),
  reload: () => shell.reload(),
  'load-range': () => showDialog({ kind: 'load-range' }),
  'clear-cache': () => shell.clearCache(),
  export: () => exportAs('trace'),
  'export-report': () => exportAs('report', useSelection.getState().range),
  'copy-link': copyLink,
  'open-link': () => showDialog({ kind: 'open-link' }),
  'export-selection': exportSelection,
  'export-png': savePicture,
  'close-trace': () => shell.closeTrace(),
  'close-window': () => shell.closeWindow(),
  record: openRecordDialog,
  'pause-recording': () => shell.setPaused(useShell.getState().recording?.status?.phase !== 'paused'),
  'stop-recording': () => shell.stopRecording(),
  'clear-recording': () => shell.clearRecording(),
  follow: () => follow(useView.getState().endNs - useView.getState().startNs),
  'save-recording': () => shell.saveRecording(),
  find: () => focusField('search'),
  'next-match': () => stepMatch(1),
  'previous-match': () => stepMatch(-1),
  'select-all': () => selectRange(useView.getState().bounds),
  'clear-selection': () => (useSearch.getState().highlight ? clearHighlight() : clearSelection()),
  'add-marker': addMarker,
  'zoom-in': () => zoomBy(2),
  'zoom-out': () => zoomBy(1 / 2),
  'fit-trace': () => jump(() => (isAvailable('follow') ? follow(Number.MAX_VALUE) : showRange(wholeView()))),
  'fit-selection': fitSelection,
  'go-to-time': () => showDialog({ kind: 'go-to-time' }),
  back: () => travel(-1),
  forward: () => travel(1),
  parent: () => selectRelative('parent'),
  child: () => selectRelative('child'),
  'previous-sibling': () => selectSibling('previous-sibling'),
  'next-sibling': () => selectSibling('next-sibling'),
  'previous-namesake': () => selectRelative('previous-namesake'),
  'next-namesake': () => selectRelative('next-namesake'),
  'previous-step': () => moveToStep(-1),
  'next-step': () => moveToStep(1),
  'show-overview': () => showAnalysis('overview'),
  'show-steps': () => showAnalysis('steps'),
  'show-idle': () => showAnalysis('idle'),
  'show-blocking': () => showAnalysis('blockingCalls'),
  'show-device-time': () => showAnalysis('device-time'),
  'show-roofline': () => showAnalysis('roofline'),
  'show-modules': () => showAnalysis('moduleTree'),
  'show-memory-use': () => showAnalysis('memory'),
  'show-bandwidth': () => showAnalysis('bandwidth'),
  'show-launches': () => showAnalysis('launches'),
  'show-critical-path': () => showAnalysis('critical-path'),
  'show-rank-map': () => showAnalysis('rankSteps'),
  'show-ranks': () => showAnalysis('ranks'),
  'show-counters': () => showAnalysis('counters'),
  compare: () => (IS_SERVED ? showAnalysis('compare') : chooseOther('files')),
  'toggle-launch-counters': toggleLaunchCounters,
  'filter-tracks': () => focusField('track-filter'),
  'pin-track': pinSelectedTrack,
  'collapse-all': () => collapseAll(true),
  'expand-all': () => collapseAll(false),
  'show-hidden': () => rearrange(() => ({ hidden: [] })),
  'toggle-duplicates': () => useTracks.setState(({ showDuplicates }) => ({ showDuplicates: !showDuplicates })),
  'reset-tracks': () => useTracks.setState({ arrangement: NO_ARRANGEMENT, filter: '' }),
  'toggle-panel-beside': () => shell.changeSettings({ panelPlace: usePanels.getState().isBeside ? 'below' : 'beside' }),
  'reset-panel': () => {
    const { panelPlace, panelPx, panelWidthPx } = DEFAULT_SETTINGS;
    shell.changeSettings({ panelPlace, panelPx, panelWidthPx });
  },
  'toggle-panel-fills': () => usePanels.setState(({ fills }) => ({ fills: !fills })),
  'show-details': () => showTab('details'),
  'show-statistics': () => showTab('statistics'),
  'show-flame': () => showTab('flame'),
  'show-slices': () => showTab('slices'),
  'show-markers': () => showTab('markers'),
  'show-problems': () => showTab('problems'),
  'show-output': () => showTab('output'),
  'show-kernels': () => showTab('kernels'),
  'show-memory': () => showTab('memory'),
  'show-files': () => showTab('files'),
  'show-sql': showSql,
  'run-sql': () => {
    showSql();
    runSql();
  },
  palette: () => showDialog({ kind: 'palette' }),
  shortcuts: () => showDialog({ kind: 'shortcuts' }),
};

export const isAvailable = (id: CommandId): boolean =>
  isEnabled(COMMANDS[id], { ...useShell.getState(), trace: useTrace.getState().session });

export function runCommand(id: CommandId): void {
  if (!isAvailable(id)) return;
  const { choice, toggle } = COMMANDS[id];
  if (choice) shell.changeSettings(choice);
  if (toggle) shell.changeSettings({ [toggle]: !useShell.getState().settings[toggle] });
  ACTIONS[id]?.();
}
