import { createBirpc } from 'birpc';
import { create } from 'zustand';
import type { Bridge, ShellActions, ShellEvents, ViewCommand, WindowState } from '../../electron/protocol/shell.ts';

export const bridge = (window as unknown as { warpline: Bridge }).warpline;

/** The main process's state of this window. `known` is false until the first copy comes. */
export const useShell = create<WindowState & { known: boolean }>(() => ({ recentPaths: [], known: false }));

const events: ShellEvents = {
  stateChanged: (state) => useShell.setState({ ...state, known: true }, true),
  run: () => {},
};

export const shell = createBirpc<ShellActions, ShellEvents>(events, {
  post: bridge.post,
  on: bridge.onMessage,
  timeout: -1,
});

export function followShell(run: (command: ViewCommand) => void): void {
  events.run = run;
  shell.state().then(events.stateChanged);
}
