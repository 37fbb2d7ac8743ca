import './App.css';
import { useEffect } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { DropTarget } from './components/DropTarget.tsx';
import { Dialogs } from './dialogs/Dialogs.tsx';
import { BottomPanel } from './panels/BottomPanel.tsx';
import { LinkBanner, PartBanner, RecoveryBanners, TraceBanner } from './panels/bars/Banners.tsx';
import { RecordingBar } from './panels/bars/RecordingBar.tsx';
import { StatusBar } from './panels/bars/StatusBar.tsx';
import { Toolbar } from './panels/bars/Toolbar.tsx';
import { Messages } from './panels/Messages.tsx';
import { StartScreen } from './panels/StartScreen.tsx';
import { usePanels } from './state/panels.ts';
import { useSelection } from './state/selection.ts';
import { shell, useShell } from './state/shell.ts';
import { type TraceSession, useTrace } from './state/trace.ts';
import { useTracks } from './state/tracks.ts';
import { Timeline } from './timeline/Timeline.tsx';

const TABS_PX = 31;
const MIN_RAISED_PX = 100;

export function App() {
  const session = useTrace((state) => state.session);
  const isConnecting = useShell((state) => !state.known || state.trace !== undefined);
  return (
    <div className="app">
      <LinkBanner />
      <RecoveryBanners />
      {session ? <Workbench session={session} /> : !isConnecting && <StartScreen />}
      <Dialogs />
      <Messages />
      <DropTarget />
    </div>
  );
}

function Workbench({ session }: { session: TraceSession }) {
  const panel = usePanelRef();
  const isRaised = usePanels((state) => state.isRaised);
  useEffect(() => {
    if (!isRaised || (panel.current?.getSize().inPixels ?? 0) > TABS_PX + 1) return;
    panel.current?.resize(Math.max(MIN_RAISED_PX, useShell.getState().settings.panelPx));
    // It may have covered the slice that was clicked.
    requestAnimationFrame(() => useTracks.setState({ scrollTarget: useSelection.getState().details?.slice }));
  }, [isRaised, panel]);
  const keepSize = (_layout: unknown, { isUserInteraction }: { isUserInteraction: boolean }) => {
    if (!isUserInteraction || !panel.current) return;
    const panelPx = Math.round(panel.current.getSize().inPixels);
    usePanels.setState({ isRaised: panelPx > TABS_PX + 1 });
    if (panelPx >= MIN_RAISED_PX) shell.changeSettings({ panelPx });
  };
  return (
    <>
      <Toolbar session={session} />
      <RecordingBar session={session} />
      <TraceBanner />
      <PartBanner session={session} />
      <Group className="workbench" orientation="vertical" onLayoutChanged={keepSize}>
        <Panel minSize={140}>
          <Timeline key={session.id} session={session} />
        </Panel>
        <Separator className="splitter" aria-label="Resize the panel" />
        <Panel
          panelRef={panel}
          style={{ overflow: 'hidden' }}
          defaultSize={TABS_PX}
          minSize={TABS_PX}
          groupResizeBehavior="preserve-pixel-size"
        >
          <BottomPanel key={session.id} session={session} />
        </Panel>
      </Group>
      <StatusBar session={session} />
    </>
  );
}
