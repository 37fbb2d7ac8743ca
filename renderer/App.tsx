import './App.css';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { DropTarget } from './components/DropTarget.tsx';
import { BottomPanel } from './panels/BottomPanel.tsx';
import { Messages, TraceBanner } from './panels/Messages.tsx';
import { StartScreen } from './panels/StartScreen.tsx';
import { StatusBar } from './panels/StatusBar.tsx';
import { Toolbar } from './panels/Toolbar.tsx';
import { useShell } from './state/shell.ts';
import { type TraceSession, useTrace } from './state/trace.ts';
import { Timeline } from './timeline/Timeline.tsx';

export function App() {
  const session = useTrace((state) => state.session);
  const isConnecting = useShell((state) => !state.known || state.trace !== undefined);
  return (
    <div className="app">
      {session ? <Workbench session={session} /> : !isConnecting && <StartScreen />}
      <Messages />
      <DropTarget />
    </div>
  );
}

function Workbench({ session }: { session: TraceSession }) {
  return (
    <>
      <Toolbar session={session} />
      <TraceBanner />
      <Group className="workbench" orientation="vertical">
        <Panel minSize={120}>
          <Timeline key={session.id} session={session} />
        </Panel>
        <Separator className="splitter" aria-label="Resize the panel" />
        <Panel defaultSize={250} minSize={31} groupResizeBehavior="preserve-pixel-size">
          <BottomPanel session={session} />
        </Panel>
      </Group>
      <StatusBar session={session} />
    </>
  );
}
