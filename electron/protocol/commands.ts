import type { RecordingStatus } from './recording.ts';
import type { Settings } from './stored.ts';

export interface Command {
  label: string;
  /** Electron accelerators. The first is the one that menus show. */
  keys?: string[];
  /** The default is any open trace. A `complete` one is not being recorded. */
  needs?: 'nothing' | 'complete' | 'recording' | 'running';
  /** It takes the desktop's files, programs or windows, so a page in a browser lacks it. */
  isLocal?: boolean;
  /** A choice sets a setting to a value, and a switch flips it. */
  choice?: Partial<Settings>;
  toggle?: 'allFlows' | 'autoReload' | 'dragPans';
}

const define = <Id extends string>(commands: Record<Id, Command>) => commands;

/** Every action. The menus, the palette, the shortcut sheet and the keys are all made from this. */
export const COMMANDS = define({
  open: { label: 'Open…', keys: ['CmdOrCtrl+O'], needs: 'nothing', isLocal: true },
  'open-folder': { label: 'Open Folder…', needs: 'nothing', isLocal: true },
  'open-in-new-window': { label: 'Open in New Window…', keys: ['CmdOrCtrl+Shift+O'], needs: 'nothing', isLocal: true },
  'open-sample': { label: 'Open Sample', needs: 'nothing', isLocal: true },
  'new-window': { label: 'New Window', keys: ['CmdOrCtrl+N'], needs: 'nothing', isLocal: true },
  reload: { label: 'Reload', keys: ['CmdOrCtrl+R'] },
  'load-range': { label: 'Limit to a Time Range…', needs: 'complete' },
  'clear-cache': { label: 'Clear the Cache of Large Traces', needs: 'nothing', isLocal: true },
  'toggle-auto-reload': { label: 'Reload When the File Changes', toggle: 'autoReload', needs: 'nothing' },
  export: { label: 'Export…', keys: ['CmdOrCtrl+E'], needs: 'complete' },
  'export-selection': { label: 'Export Selection…', keys: ['CmdOrCtrl+Shift+E'], needs: 'complete' },
  'export-png': { label: 'Export View as PNG…' },
  'export-report': { label: 'Export Report as HTML…', needs: 'complete' },
  'copy-link': { label: 'Copy Link to This View', keys: ['Y'], needs: 'complete' },
  'open-link': { label: 'Open a Link…', needs: 'nothing' },
  'close-trace': { label: 'Close Trace', isLocal: true },
  'close-window': { label: 'Close Window', keys: ['CmdOrCtrl+W'], needs: 'nothing', isLocal: true },

  record: { label: 'Record a Program…', keys: ['CmdOrCtrl+Shift+R'], needs: 'nothing', isLocal: true },
  'pause-recording': { label: 'Pause or Resume', keys: ['CmdOrCtrl+P'], needs: 'running' },
  'stop-recording': { label: 'Stop the Program', keys: ['CmdOrCtrl+.'], needs: 'running' },
  'clear-recording': { label: 'Clear the Recording', needs: 'running' },
  follow: { label: 'Follow the Newest Events', keys: ['End'], needs: 'running' },
  'save-recording': { label: 'Save Recording…', keys: ['CmdOrCtrl+S'], needs: 'recording' },

  find: { label: 'Find…', keys: ['CmdOrCtrl+F', '/'] },
  'next-match': { label: 'Next Match', keys: ['F3', 'N'] },
  'previous-match': { label: 'Previous Match', keys: ['Shift+F3', 'Shift+N'] },
  'select-all': { label: 'Select Whole Trace', keys: ['CmdOrCtrl+A'] },
  'clear-selection': { label: 'Clear Selection', keys: ['Escape'] },
  'add-marker': { label: 'Add Marker…', keys: ['M'] },

  'zoom-in': { label: 'Zoom In', keys: ['CmdOrCtrl+=', '=', '+'] },
  'zoom-out': { label: 'Zoom Out', keys: ['CmdOrCtrl+-', '-'] },
  'fit-trace': { label: 'Fit Whole Trace', keys: ['0', 'CmdOrCtrl+0'] },
  'fit-selection': { label: 'Fit Selection', keys: ['F'] },
  'toggle-drag-pans': { label: 'Dragging Pans', keys: ['H'], toggle: 'dragPans' },
  'toggle-flows': { label: 'Arrows for All Flows in View', keys: ['L'], toggle: 'allFlows' },
  'color-by-name': { label: 'Colour by Name', choice: { colorBy: 'name' } },
  'color-by-role': { label: 'Colour by Role', choice: { colorBy: 'role' } },
  'color-by-category': { label: 'Colour by Kernel Category', choice: { colorBy: 'category' } },
  'color-by-stream': { label: 'Colour by Stream or Thread', choice: { colorBy: 'stream' } },
  'theme-system': { label: 'Theme Follows the System', choice: { theme: 'system' }, needs: 'nothing' },
  'theme-light': { label: 'Light Theme', choice: { theme: 'light' }, needs: 'nothing' },
  'theme-dark': { label: 'Dark Theme', choice: { theme: 'dark' }, needs: 'nothing' },

  'go-to-time': { label: 'Go to Time…', keys: ['G', 'CmdOrCtrl+G'] },
  back: { label: 'Back', keys: ['Alt+Left'] },
  forward: { label: 'Forward', keys: ['Alt+Right'] },
  parent: { label: 'Parent', keys: ['Up'] },
  child: { label: 'First Child', keys: ['Down'] },
  'previous-sibling': { label: 'Previous Sibling', keys: ['Left'] },
  'next-sibling': { label: 'Next Sibling', keys: ['Right'] },
  'previous-namesake': { label: 'Previous Occurrence', keys: [','] },
  'next-namesake': { label: 'Next Occurrence', keys: ['.'] },
  'previous-step': { label: 'Previous Step', keys: ['['] },
  'next-step': { label: 'Next Step', keys: [']'] },

  'show-overview': { label: 'Overview', keys: ['O'] },
  'show-steps': { label: 'Steps' },
  'show-idle': { label: 'Idle Blame', keys: ['I'] },
  'show-blocking': { label: 'Blocking Calls' },
  'show-device-time': { label: 'Device Time' },
  'show-roofline': { label: 'Roofline' },
  'show-modules': { label: 'Modules' },
  'show-memory-use': { label: 'Memory Use' },
  'show-launches': { label: 'Launches' },
  'show-critical-path': { label: 'Critical Path', keys: ['C'] },
  'show-counters': { label: 'Counters' },
  'show-rank-map': { label: 'Rank Map' },
  'show-ranks': { label: 'Ranks' },
  'show-bandwidth': { label: 'Bandwidth of Collectives' },
  compare: { label: 'Compare with Another Trace…', needs: 'complete' },
  'toggle-launch-counters': { label: 'Show or Hide Queue Depth and Copy Bandwidth', needs: 'complete' },

  'filter-tracks': { label: 'Filter Tracks…', keys: ['T'] },
  'pin-track': { label: 'Pin or Unpin the Selected Slice’s Track', keys: ['P'] },
  'collapse-all': { label: 'Collapse All Tracks' },
  'expand-all': { label: 'Expand All Tracks' },
  'show-hidden': { label: 'Show Hidden Tracks' },
  'toggle-duplicates': { label: 'Show or Hide Duplicates' },
  'reset-tracks': { label: 'Reset Tracks' },

  'toggle-panel-beside': { label: 'Move the Panel Beside or Below the Timeline', keys: ['B'] },
  'reset-panel': { label: 'Lay Out the Panel to Suit the Trace' },
  'toggle-panel-fills': { label: 'Fill the Window with the Panel, or Undo That', keys: ['Z'] },
  'show-details': { label: 'Details', keys: ['1'] },
  'show-statistics': { label: 'Statistics', keys: ['2'] },
  'show-flame': { label: 'Flame Graph', keys: ['3'] },
  'show-slices': { label: 'Slices', keys: ['4'] },
  'show-markers': { label: 'Markers', keys: ['5'] },
  'show-problems': { label: 'Problems', keys: ['6'] },
  'show-output': { label: 'Program Output', keys: ['7'], needs: 'recording' },
  'show-kernels': { label: 'Kernels', keys: ['8'] },
  'show-memory': { label: 'Memory', keys: ['9'] },
  'show-files': { label: 'Files and Alignment' },
  'show-sql': { label: 'SQL', keys: ['Q'] },
  'run-sql': { label: 'Run the SQL Query', keys: ['CmdOrCtrl+Enter'] },

  palette: { label: 'Command Palette…', keys: ['CmdOrCtrl+K', 'CmdOrCtrl+Shift+P'], needs: 'nothing' },
  shortcuts: { label: 'Keyboard Shortcuts', keys: ['?', 'F1'], needs: 'nothing' },
});

export type CommandId = keyof typeof COMMANDS;

/** Each menu's items, in groups. */
export const MENUS: Record<string, CommandId[][]> = {
  File: [
    ['open', 'open-folder', 'open-in-new-window', 'open-sample', 'new-window'],
    ['reload', 'load-range', 'toggle-auto-reload', 'clear-cache'],
    ['export', 'export-selection', 'export-png', 'export-report'],
    ['copy-link', 'open-link'],
    ['close-trace', 'close-window'],
  ],
  Edit: [['find', 'next-match', 'previous-match'], ['select-all', 'clear-selection'], ['add-marker']],
  Record: [['record'], ['pause-recording', 'stop-recording', 'clear-recording', 'follow'], ['save-recording']],
  View: [
    ['zoom-in', 'zoom-out', 'fit-trace', 'fit-selection'],
    ['toggle-drag-pans', 'toggle-flows'],
    ['color-by-name', 'color-by-role', 'color-by-category', 'color-by-stream'],
    ['theme-system', 'theme-light', 'theme-dark'],
  ],
  Go: [
    ['go-to-time', 'back', 'forward'],
    ['parent', 'child', 'previous-sibling', 'next-sibling'],
    ['previous-namesake', 'next-namesake'],
    ['previous-step', 'next-step'],
  ],
  Analysis: [
    [
      'show-overview',
      'show-steps',
      'show-idle',
      'show-blocking',
      'show-device-time',
      'show-roofline',
      'show-modules',
      'show-memory-use',
      'show-launches',
      'show-critical-path',
      'show-counters',
      'show-rank-map',
      'show-ranks',
      'show-bandwidth',
    ],
    ['compare', 'toggle-launch-counters'],
  ],
  Tracks: [
    ['filter-tracks', 'pin-track'],
    ['collapse-all', 'expand-all'],
    ['show-hidden', 'toggle-duplicates', 'reset-tracks'],
  ],
  Panel: [
    [
      'show-details',
      'show-statistics',
      'show-flame',
      'show-slices',
      'show-markers',
      'show-problems',
      'show-output',
      'show-kernels',
      'show-memory',
      'show-files',
    ],
    ['show-sql', 'run-sql'],
    ['toggle-panel-beside', 'toggle-panel-fills', 'reset-panel'],
  ],
  Help: [['palette', 'shortcuts']],
};

export function isEnabled(
  { needs, isLocal }: Command,
  { trace, recording, served }: { trace?: unknown; served?: unknown; recording?: { status?: RecordingStatus } },
): boolean {
  const isRunning = recording?.status !== undefined && recording.status.phase !== 'ended';
  if (served && isLocal) return false;
  if (needs === 'nothing') return true;
  if (needs === 'running') return isRunning;
  if (needs === 'recording') return recording !== undefined;
  return trace !== undefined && !(needs === 'complete' && isRunning);
}

export function isChecked({ choice, toggle }: Command, settings: Settings): boolean {
  if (toggle) return settings[toggle];
  return (
    choice !== undefined && Object.entries(choice).every(([key, value]) => settings[key as keyof Settings] === value)
  );
}
