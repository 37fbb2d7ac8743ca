import './BottomPanel.css';
import * as Tabs from '@radix-ui/react-tabs';
import { type Tab, usePanels } from '../state/panels.ts';
import type { TraceSession } from '../state/trace.ts';
import { Details } from './Details.tsx';
import { Problems } from './Problems.tsx';

export function BottomPanel({ session }: { session: TraceSession }) {
  const tab = usePanels((state) => state.tab);
  const { problems } = session.overview;
  return (
    <Tabs.Root
      className="bottom-panel"
      value={tab}
      onValueChange={(value) => usePanels.setState({ tab: value as Tab })}
    >
      <Tabs.List>
        <Tabs.Trigger value="details">Details</Tabs.Trigger>
        <Tabs.Trigger value="problems">
          Problems
          {problems.length > 0 && <span className="count">{problems.length}</span>}
        </Tabs.Trigger>
      </Tabs.List>
      <Tabs.Content value="details">
        <Details session={session} />
      </Tabs.Content>
      <Tabs.Content value="problems">
        <Problems overview={session.overview} />
      </Tabs.Content>
    </Tabs.Root>
  );
}
