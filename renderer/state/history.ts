import { create } from 'zustand';
import type { TimeRange } from '../../electron/protocol/units.ts';
import { useView } from './view.ts';

/** A view that stays this long was a stop, not part of a movement. */
const SETTLE_MS = 500;
const MAX_VIEWS = 200;

export const useHistory = create<{ views: TimeRange[]; index: number }>(() => ({ views: [], index: -1 }));

let timer: ReturnType<typeof setTimeout> | undefined;

/** Notes the present view, unless it is the one that the history is at. */
function rememberView(): void {
  clearTimeout(timer);
  const { startNs, endNs } = useView.getState();
  const { views, index } = useHistory.getState();
  if (views[index]?.startNs === startNs && views[index]?.endNs === endNs) return;
  const kept = [...views.slice(0, index + 1), { startNs, endNs }].slice(-MAX_VIEWS);
  useHistory.setState({ views: kept, index: kept.length - 1 });
}

/** Runs a change of view that Back should undo as one step. */
export function jump(change: () => void): void {
  rememberView();
  change();
  rememberView();
}

export function travel(steps: 1 | -1): void {
  rememberView();
  const { views, index } = useHistory.getState();
  const view = views[index + steps];
  if (!view) return;
  useHistory.setState({ index: index + steps });
  useView.setState({ ...view, followedNs: undefined });
}

export function forgetHistory(): void {
  useHistory.setState(useHistory.getInitialState());
  rememberView();
}

useView.subscribe(() => {
  clearTimeout(timer);
  timer = setTimeout(rememberView, SETTLE_MS);
});
