import { createBirpc } from 'birpc';
import { create } from 'zustand';
import type { Bridge, ShellActions, ShellEvents, WindowState } from '../../electron/protocol/shell.ts';
import { DEFAULT_SETTINGS } from '../../electron/protocol/stored.ts';

export const bridge = (window as unknown as { warpline: Bridge }).warpline;

/** The main process's state of this window. `known` is false until the first copy comes. */
export const useShell = create<WindowState & { known: boolean }>(() => ({
  recentPaths: [],
  interrupted: [],
  settings: DEFAULT_SETTINGS,
  known: false,
}));

const events: ShellEvents = {
  stateChanged: (state) => useShell.setState({ ...state, known: true }, true),
  run: () => {},
  markersChanged: () => {},
};

export const shell = createBirpc<ShellActions, ShellEvents>(events, {
  post: bridge.post,
  on: bridge.onMessage,
  timeout: -1,
});

export function followShell(listeners: Omit<ShellEvents, 'stateChanged'>): void {
  Object.assign(events, listeners);
  shell.state().then(events.stateChanged);
}

export function showError(title: string, text: string): void {
  shell.setNotice({ kind: 'error', title, text });
}
