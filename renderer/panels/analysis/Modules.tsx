import type { ReactNode } from 'react';
import type { Cell } from '../../../electron/protocol/csv.ts';
import { formatCount, formatDuration, formatPercent } from '../../../electron/protocol/units.ts';
import { SmallCsvButtons } from '../../components/CsvButtons.tsx';
import type { TreeNode } from '../../components/Tree.tsx';
import { Tree } from '../../components/Tree.tsx';
import { useKept } from '../../state/kept.ts';
import type { TraceSession } from '../../state/trace.ts';
import { declaredProps, Listing } from './Listings.tsx';
import { useListing } from './use-listing.ts';
import { Answered, WindowBar } from './WindowBar.tsx';

interface Fields extends Record<'depth' | 'calls' | 'totalNs' | 'selfNs' | 'backwardNs' | 'percent', number> {
  name: string;
}

/** A row starts open if it has this share of the time. */
const OPEN_PERCENT = 10;

const TIMES = { totalNs: 'Time', selfNs: 'Its own', backwardNs: 'Backward' } as const;

export function Modules({ session }: { session: TraceSession }) {
  const [isByClass, setByClass] = useKept('modules by class', false);
  const toggle = (
    <button type="button" className="button outlined" aria-pressed={isByClass} onClick={() => setByClass(!isByClass)}>
      By class
    </button>
  );
  return isByClass ? (
    <Listing session={session} name="modules">
      {toggle}
    </Listing>
  ) : (
    <ModuleTree session={session}>{toggle}</ModuleTree>
  );
}

function ModuleTree({ session, children }: { session: TraceSession; children: ReactNode }) {
  const { asked, rows, show } = useListing<Fields>(session, 'moduleTree');
  const times = (Object.keys(TIMES) as (keyof typeof TIMES)[]).filter((key) => rows.some((row) => row[key]));
  const [levels, path, cells]: [TreeNode[][], string[], Cell[][]] = [[[]], [], []];
  for (const [key, row] of rows.entries()) {
    const { name, depth, calls, percent } = row;
    const below: TreeNode[] = [];
    levels[depth + 1] = below;
    path.splice(depth, path.length, name);
    cells.push([path.join(' › '), calls, ...times.map((time) => row[time])]);
    levels[depth]?.push({
      key: name,
      name,
      startsOpen: percent >= OPEN_PERCENT,
      children: () => below,
      choose: () => show(name, key),
      cells: (
        <>
          <td className="number muted">{formatCount(calls)}</td>
          {times.map((time) => (
            <td key={time} className="number" title={formatDuration(row[time])}>
              {row[time] ? formatDuration(row[time], 1) : ''}
            </td>
          ))}
          <td className="number muted">{formatPercent(percent)}</td>
          <td>
            <meter value={percent} max={100} />
          </td>
        </>
      ),
    });
  }
  const titles = times.map((time) => TIMES[time]);
  const headings = (
    <>
      <th>Module</th>
      {['Calls', ...titles, 'Share'].map((title) => (
        <th key={title} className="number">
          {title}
        </th>
      ))}
      <th className="meter" />
    </>
  );
  return (
    <div className="sheet">
      <header>
        <WindowBar session={session} />
        {children}
        <span className="ellipsis muted" title={asked.answer?.sentences.join(' ')}>
          {asked.answer?.sentences}
        </span>
        <SmallCsvButtons
          name="modules"
          columns={['Module', 'Calls', ...titles.map((title) => ({ title, type: 'duration' as const }))]}
          cells={cells}
        />
      </header>
      <Answered asked={asked}>
        {() =>
          rows.length ? (
            <Tree label="Modules" roots={levels[0] ?? []} headings={headings} />
          ) : (
            <p className="placeholder">{declaredProps(session, 'moduleTree').whenEmpty}</p>
          )
        }
      </Answered>
    </div>
  );
}
