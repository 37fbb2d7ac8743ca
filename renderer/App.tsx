import './App.css';
import { useState } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { DropTarget } from './components/DropTarget.tsx';
import { Dialogs } from './dialogs/Dialogs.tsx';
import { BottomPanel } from './panels/BottomPanel.tsx';
import { Messages, TraceBanner } from './panels/Messages.tsx';
import { StartScreen } from './panels/StartScreen.tsx';
import { StatusBar } from './panels/StatusBar.tsx';
import { Toolbar } from './panels/Toolbar.tsx';
import { shell, useShell } from './state/shell.ts';
import { type TraceSession, useTrace } from './state/trace.ts';
import { Timeline } from './timeline/Timeline.tsx';

export function App() {
  const session = useTrace((state) => state.session);
  const isConnecting = useShell((state) => !state.known || state.trace !== undefined);
  return (
    <div className="app">
      {session ? <Workbench session={session} /> : !isConnecting && <StartScreen />}
      <Dialogs />
      <Messages />
      <DropTarget />
    </div>
  );
}

function Workbench({ session }: { session: TraceSession }) {
  const panel = usePanelRef();
  const [panelPx] = useState(() => useShell.getState().settings.panelPx);
  const keepSize = (_layout: unknown, { isUserInteraction }: { isUserInteraction: boolean }) => {
    if (isUserInteraction && panel.current)
      shell.changeSettings({ panelPx: Math.round(panel.current.getSize().inPixels) });
  };
  return (
    <>
      <Toolbar session={session} />
      <TraceBanner />
      <Group className="workbench" orientation="vertical" onLayoutChanged={keepSize}>
        <Panel minSize={140}>
          <Timeline key={session.id} session={session} />
        </Panel>
        <Separator className="splitter" aria-label="Resize the panel" />
        <Panel panelRef={panel} defaultSize={panelPx} minSize={31} groupResizeBehavior="preserve-pixel-size">
          <BottomPanel key={session.id} session={session} />
        </Panel>
      </Group>
      <StatusBar session={session} />
    </>
  );
}
