import { create } from 'zustand';
import type { TableSpec } from '../../electron/protocol/analysis.ts';
import type { SliceDetails } from '../../electron/protocol/engine.ts';
import type { Marker, RecordForm } from '../../electron/protocol/stored.ts';
import { onSessionChange } from './trace.ts';

export const TABS = [
  'analysis',
  'details',
  'statistics',
  'flame',
  'slices',
  'kernels',
  'memory',
  'files',
  'sql',
  'markers',
  'problems',
  'output',
] as const;

export type Tab = (typeof TABS)[number];

export type Dialog =
  | { kind: 'palette' | 'shortcuts' | 'go-to-time' | 'load-range' | 'open-link' }
  | { kind: 'marker'; marker: Marker }
  | { kind: 'peaks'; model: string }
  | { kind: 'record'; form: RecordForm }
  | { kind: 'code'; kernel: SliceDetails; part: string };

export interface SliceListing {
  title: string;
  of: Extract<TableSpec, { kind: 'slices' }>['of'];
}

interface Panels {
  tab: Tab;
  /** The panel is only its tabs until it has something to show, which leaves the window to the tracks. */
  isRaised: boolean;
  /** Whether the panel covers the timeline. */
  fills: boolean;
  isBeside?: boolean;
  heightPx: number;
  /** Whether the open tab shows the details of the selection too. */
  hasRoomForDetails?: boolean;
  dialog?: Dialog;
  /** What the Slices tab lists. */
  listing?: SliceListing;
}

export const usePanels = create<Panels>(() => ({ tab: 'details', isRaised: false, fills: false, heightPx: 0 }));

onSessionChange(() =>
  usePanels.setState(({ dialog }) => ({ listing: undefined, dialog: dialog?.kind === 'code' ? undefined : dialog })),
);

export const showTab = (tab: Tab): void => usePanels.setState({ tab, isRaised: true });

/** Makes a function that shows the details once the engine has answered, unless the user has opened another tab since. */
export function detailsRaiser(): () => void {
  const asked = usePanels.getState();
  return () => {
    const { tab, hasRoomForDetails } = usePanels.getState();
    if (tab === asked.tab && !hasRoomForDetails) showTab('details');
  };
}

export const showDialog = (dialog?: Dialog): void => usePanels.setState({ dialog });

export const listSlices = (listing: SliceListing): void =>
  usePanels.setState({ listing, tab: 'slices', isRaised: true });
