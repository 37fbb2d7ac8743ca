import { formatBytes, formatDuration } from '../../../electron/protocol/units.ts';
import { useKept } from '../../state/kept.ts';
import type { TraceSession } from '../../state/trace.ts';
import { hasSteps } from '../../state/trace.ts';
import { useRange } from '../range.tsx';
import { Listing } from './Listings.tsx';
import { applies, useListing } from './use-listing.ts';

export interface PoolFields extends Record<'peakBytes' | 'peakAtNs', number> {
  name: string;
  earlierBytes?: number;
  reservedBytes?: number;
}

const TABLES = {
  memoryAtPeak: 'At the peak',
  memorySteps: 'Step by step',
  outOfMemory: 'Out of memory',
  memory: 'Totals',
};

type Name = keyof typeof TABLES;

const MAX_POOLS = 4;

export function MemoryUse({ session }: { session: TraceSession }) {
  const { startNs, endNs } = useRange(session);
  const [chosen, setChosen] = useKept<Name>('table of memory', 'memoryAtPeak');
  const { asked, rows, show } = useListing<PoolFields>(session, 'memory');
  const names = (Object.keys(TABLES) as Name[]).filter((one) =>
    one === 'memorySteps' ? hasSteps(session) : applies(session, one),
  );
  const name = names.includes(chosen) ? chosen : 'memoryAtPeak';
  const above = rows.length > 0 && (
    <div className="verdict" aria-busy={asked.isStale}>
      {rows.slice(0, MAX_POOLS).map(({ name: pool, peakBytes, peakAtNs, reservedBytes, earlierBytes = 0 }, key) => (
        <p key={pool}>
          <button type="button" className="link number" onClick={() => show(`Peak of ${pool}`, key)}>
            {pool} {startNs === endNs ? 'has' : 'peaks at'} {formatBytes(peakBytes)}
          </button>{' '}
          after {formatDuration(peakAtNs, 1)}
          {reservedBytes !== undefined && `, with up to ${formatBytes(reservedBytes)} reserved`}.
          {earlierBytes > 0 && ` ${formatBytes(earlierBytes)} of that was allocated before the capture.`}
        </p>
      ))}
      {asked.answer?.sentences.map((text) => (
        <p key={text}>{text}</p>
      ))}
    </div>
  );
  return (
    <Listing session={session} name={name} above={above}>
      <span className="choices">
        {names.map((one) => (
          <button key={one} type="button" className="button" aria-pressed={one === name} onClick={() => setChosen(one)}>
            {one === 'memoryAtPeak' && startNs === endNs ? 'Alive' : TABLES[one]}
          </button>
        ))}
      </span>
    </Listing>
  );
}
