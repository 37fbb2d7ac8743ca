import './Analysis.css';
import * as Tabs from '@radix-ui/react-tabs';
import { type ComponentType, useState } from 'react';
import type { AnalysisInfo } from '../../../electron/protocol/analysis.ts';
import { showAnalysis, useAnalysis } from '../../state/analysis.ts';
import { hasSteps, type TraceSession } from '../../state/trace.ts';
import { Bandwidth } from './Bandwidth.tsx';
import { Compare } from './Compare.tsx';
import { CriticalPath } from './CriticalPath.tsx';
import { DeviceTime } from './DeviceTime.tsx';
import { IdleBlame } from './IdleBlame.tsx';
import { Counters, Launches, Listing } from './Listings.tsx';
import { MemoryUse } from './MemoryUse.tsx';
import { Modules } from './Modules.tsx';
import { Overview } from './Overview.tsx';
import { RankMapView } from './RankMapView.tsx';
import { Ranks } from './Ranks.tsx';
import { Roofline } from './Roofline.tsx';
import { Steps } from './Steps.tsx';
import { WhatIf } from './WhatIf.tsx';
import { CatchUp } from './WindowBar.tsx';

interface View {
  title: string;
  /** Without it, the view is the table of the analysis with the view's name. */
  Content?: ComponentType<{ session: TraceSession }>;
}

/** The analyses that the views below show. Every other analysis gets a view of its own. */
const SHOWN = [
  'findings',
  'warnings',
  'devices',
  'threads',
  'idleBlame',
  'ranks',
  'rankOutliers',
  'rankGroups',
  'rankSteps',
  'statistics',
  'roofline',
  'modules',
  'moduleTree',
  'memory',
  'memoryAtPeak',
  'memorySteps',
  'outOfMemory',
  'bandwidth',
  'steps',
  'categories',
  'counters',
  'kernels',
  'ops',
  'annotations',
  'launches',
  'criticalPath',
  'collectives',
];

const NEED_DEVICES = ['idle', 'blockingCalls', 'device-time', 'launches'];

const viewsOf = (analyses: AnalysisInfo[]): Record<string, View> => ({
  overview: { title: 'Overview', Content: Overview },
  'what-if': { title: 'What if', Content: WhatIf },
  steps: { title: 'Steps', Content: Steps },
  idle: { title: 'Idle blame', Content: IdleBlame },
  ...Object.fromEntries(
    analyses.flatMap(({ name, title, applies }) => (SHOWN.includes(name) || !applies ? [] : [[name, { title }]])),
  ),
  'device-time': { title: 'Device time', Content: DeviceTime },
  roofline: { title: 'Roofline', Content: Roofline },
  moduleTree: { title: 'Modules', Content: Modules },
  memory: { title: 'Memory use', Content: MemoryUse },
  launches: { title: 'Launches', Content: Launches },
  'critical-path': { title: 'Critical path', Content: CriticalPath },
  counters: { title: 'Counters', Content: Counters },
  rankSteps: { title: 'Rank map', Content: RankMapView },
  ranks: { title: 'Ranks', Content: Ranks },
  bandwidth: { title: 'Bandwidth', Content: Bandwidth },
  compare: { title: 'Compare', Content: Compare },
});

/** A live recording's figures hold still until it ends, or until the user has them catch up. */
export function Analysis({ session }: { session: TraceSession }) {
  const [catchUps, setCatchUps] = useState(0);
  const { totals, groups, sources, isLive, analyses } = session.overview;
  const applies: Record<string, boolean> = {
    ...Object.fromEntries(analyses.map((one) => [one.name, one.applies])),
    ...Object.fromEntries(NEED_DEVICES.map((one) => [one, totals.deviceOps > 0])),
    steps: hasSteps(session) || totals.deviceOps > 0,
    counters: groups.some(({ tracks }) => tracks.some(({ values, isComputed }) => values && !isComputed)),
    ranks: sources.length > 1 || groups.filter(({ busyTrack }) => busyTrack).length > 1,
  };
  const views = viewsOf(analyses);
  // A link can name a view that this release lacks.
  const view = useAnalysis((state) => (Object.hasOwn(views, state.view) ? state.view : 'overview'));
  const Content = views[view]?.Content;
  const key = `${catchUps} ${isLive}`;
  return (
    <Tabs.Root className="analysis" orientation="vertical" value={view} onValueChange={showAnalysis}>
      <Tabs.List aria-label="Analyses">
        {Object.entries(views).map(([value, { title }]) => (
          <Tabs.Trigger key={value} value={value} data-applies={applies[value] ?? true}>
            {title}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content value={view} tabIndex={-1} role="region">
        <CatchUp value={() => setCatchUps(catchUps + 1)}>
          {Content ? <Content key={key} session={session} /> : <Listing key={key} session={session} name={view} />}
        </CatchUp>
      </Tabs.Content>
    </Tabs.Root>
  );
}
