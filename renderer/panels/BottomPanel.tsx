import './BottomPanel.css';
import * as Tabs from '@radix-ui/react-tabs';
import type { ComponentType } from 'react';
import { formatCount } from '../../electron/protocol/units.ts';
import { useMarkers } from '../state/markers.ts';
import { showTab, type Tab, usePanels } from '../state/panels.ts';
import { useShell } from '../state/shell.ts';
import { problemCount, type TraceSession } from '../state/trace.ts';
import { Analysis } from './analysis/Analysis.tsx';
import { Details } from './Details.tsx';
import { Files } from './Files.tsx';
import { FlameGraph } from './FlameGraph.tsx';
import { Markers } from './Markers.tsx';
import { Memory } from './Memory.tsx';
import { Output } from './Output.tsx';
import { Problems } from './Problems.tsx';
import { Sql } from './sql/Sql.tsx';
import { Kernels, Slices, Statistics } from './Tables.tsx';

const TABS: Record<Tab, [title: string, content: ComponentType<{ session: TraceSession }>]> = {
  analysis: ['Analysis', Analysis],
  details: ['Details', Details],
  statistics: ['Statistics', Statistics],
  flame: ['Flame graph', FlameGraph],
  slices: ['Slices', Slices],
  markers: ['Markers', Markers],
  problems: ['Problems', Problems],
  output: ['Output', Output],
  kernels: ['Kernels', Kernels],
  memory: ['Memory', Memory],
  files: ['Files', Files],
  sql: ['SQL', Sql],
};

export function BottomPanel({ session }: { session: TraceSession }) {
  const hasOutput = useShell((state) => state.recording !== undefined);
  const { totals, sources, skipped } = session.overview;
  const { deviceOps, memoryObjects } = totals;
  const isEmpty: Record<string, boolean> = {
    output: !hasOutput,
    kernels: !deviceOps,
    memory: !memoryObjects,
    files: sources.length + skipped.length < 2,
  };
  const tab = usePanels((state) => (isEmpty[state.tab] ? 'details' : state.tab));
  const counts: Record<string, number> = {
    markers: useMarkers((state) => state.markers.length),
    problems: problemCount(session),
    files: sources.length,
  };
  const [, Content] = TABS[tab];
  return (
    <Tabs.Root className="bottom-panel" value={tab} onValueChange={(value) => showTab(value as Tab)}>
      <Tabs.List>
        {Object.entries(TABS)
          .filter(([value]) => !isEmpty[value])
          .map(([value, [title]]) => (
            <Tabs.Trigger key={value} value={value} onClick={() => showTab(value as Tab)}>
              {title}
              {Boolean(counts[value]) && <span className="count">{formatCount(counts[value] ?? 0)}</span>}
            </Tabs.Trigger>
          ))}
      </Tabs.List>
      <Tabs.Content value={tab} tabIndex={-1}>
        <Content session={session} />
      </Tabs.Content>
    </Tabs.Root>
  );
}
