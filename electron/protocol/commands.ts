import type { Settings } from './stored.ts';

export interface Command {
  label: string;
  /** Electron accelerators. The first is the one that menus show. */
  keys?: string[];
  /** Whether it works with no trace open. */
  always?: boolean;
  /** A choice sets a setting to a value, and a switch flips it. */
  choice?: Partial<Settings>;
  toggle?: 'allFlows' | 'autoReload' | 'dragPans';
}

const define = <Id extends string>(commands: Record<Id, Command>) => commands;

/** Every action. The menus, the palette, the shortcut sheet and the keys are all made from this. */
export const COMMANDS = define({
  open: { label: 'Open…', keys: ['CmdOrCtrl+O'], always: true },
  'open-in-new-window': { label: 'Open in New Window…', keys: ['CmdOrCtrl+Shift+O'], always: true },
  'open-sample': { label: 'Open Sample', always: true },
  'new-window': { label: 'New Window', keys: ['CmdOrCtrl+N'], always: true },
  reload: { label: 'Reload', keys: ['CmdOrCtrl+R'] },
  'toggle-auto-reload': { label: 'Reload When the File Changes', toggle: 'autoReload', always: true },
  export: { label: 'Export…', keys: ['CmdOrCtrl+E'] },
  'export-selection': { label: 'Export Selection…', keys: ['CmdOrCtrl+Shift+E'] },
  'export-png': { label: 'Export View as PNG…' },
  'close-trace': { label: 'Close Trace' },
  'close-window': { label: 'Close Window', keys: ['CmdOrCtrl+W'], always: true },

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
  'color-by-stream': { label: 'Colour by Stream or Thread', choice: { colorBy: 'stream' } },
  'theme-system': { label: 'Theme Follows the System', choice: { theme: 'system' }, always: true },
  'theme-light': { label: 'Light Theme', choice: { theme: 'light' }, always: true },
  'theme-dark': { label: 'Dark Theme', choice: { theme: 'dark' }, always: true },

  'go-to-time': { label: 'Go to Time…', keys: ['G', 'CmdOrCtrl+G'] },
  back: { label: 'Back', keys: ['Alt+Left'] },
  forward: { label: 'Forward', keys: ['Alt+Right'] },
  parent: { label: 'Parent', keys: ['Up'] },
  child: { label: 'First Child', keys: ['Down'] },
  'previous-sibling': { label: 'Previous Sibling', keys: ['Left'] },
  'next-sibling': { label: 'Next Sibling', keys: ['Right'] },
  'previous-namesake': { label: 'Previous Occurrence', keys: [','] },
  'next-namesake': { label: 'Next Occurrence', keys: ['.'] },

  'filter-tracks': { label: 'Filter Tracks…', keys: ['T'] },
  'pin-track': { label: 'Pin or Unpin the Selected Slice’s Track', keys: ['P'] },
  'collapse-all': { label: 'Collapse All Tracks' },
  'expand-all': { label: 'Expand All Tracks' },
  'show-hidden': { label: 'Show Hidden Tracks' },
  'toggle-duplicates': { label: 'Show or Hide Duplicates' },
  'reset-tracks': { label: 'Reset Tracks' },

  'show-details': { label: 'Details', keys: ['1'] },
  'show-statistics': { label: 'Statistics', keys: ['2'] },
  'show-flame': { label: 'Flame Graph', keys: ['3'] },
  'show-slices': { label: 'Slices', keys: ['4'] },
  'show-markers': { label: 'Markers', keys: ['5'] },
  'show-problems': { label: 'Problems', keys: ['6'] },

  palette: { label: 'Command Palette…', keys: ['CmdOrCtrl+K', 'CmdOrCtrl+Shift+P'], always: true },
  shortcuts: { label: 'Keyboard Shortcuts', keys: ['?', 'F1'], always: true },
});

export type CommandId = keyof typeof COMMANDS;

/** Each menu's items, in groups. */
export const MENUS: Record<string, CommandId[][]> = {
  File: [
    ['open', 'open-in-new-window', 'open-sample', 'new-window'],
    ['reload', 'toggle-auto-reload'],
    ['export', 'export-selection', 'export-png'],
    ['close-trace', 'close-window'],
  ],
  Edit: [['find', 'next-match', 'previous-match'], ['select-all', 'clear-selection'], ['add-marker']],
  View: [
    ['zoom-in', 'zoom-out', 'fit-trace', 'fit-selection'],
    ['toggle-drag-pans', 'toggle-flows'],
    ['color-by-name', 'color-by-role', 'color-by-stream'],
    ['theme-system', 'theme-light', 'theme-dark'],
  ],
  Go: [
    ['go-to-time', 'back', 'forward'],
    ['parent', 'child', 'previous-sibling', 'next-sibling'],
    ['previous-namesake', 'next-namesake'],
  ],
  Tracks: [
    ['filter-tracks', 'pin-track'],
    ['collapse-all', 'expand-all'],
    ['show-hidden', 'toggle-duplicates', 'reset-tracks'],
  ],
  Panel: [['show-details', 'show-statistics', 'show-flame', 'show-slices', 'show-markers', 'show-problems']],
  Help: [['palette', 'shortcuts']],
};

export function isChecked({ choice, toggle }: Command, settings: Settings): boolean {
  if (toggle) return settings[toggle];
  return (
    choice !== undefined && Object.entries(choice).every(([key, value]) => settings[key as keyof Settings] === value)
  );
}
