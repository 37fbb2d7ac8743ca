import { formatFigure } from '../../../electron/protocol/figures.ts';
import { formatCompact, formatCount, formatDuration } from '../../../electron/protocol/units.ts';
import { LogPlot } from '../../components/LogPlot.tsx';
import type { TraceSession } from '../../state/trace.ts';
import { Listing } from './Listings.tsx';
import { useListing } from './use-listing.ts';

interface Fields extends Record<'sizeBytes' | 'totalNs', number> {
  name: string;
  algorithmGbPerS?: number;
  busGbPerS?: number;
}

const COLORS = ['var(--communication)', 'var(--compute)', 'var(--copy)', 'var(--host)', 'var(--waiting)'];

export function Bandwidth({ session }: { session: TraceSession }) {
  const { rows, show } = useListing<Fields>(session, 'bandwidth');
  const figure = rows.some(({ busGbPerS }) => busGbPerS) ? 'busGbPerS' : 'algorithmGbPerS';
  const kinds = [...new Set(rows.map(({ name }) => name))];
  const longestNs = Math.max(...rows.map(({ totalNs }) => totalNs));
  const dots = rows.map(({ name, sizeBytes, totalNs, [figure]: gbPerS = 0 }, key) => ({
    x: sizeBytes,
    y: gbPerS,
    weight: totalNs / longestNs,
    color: COLORS[kinds.indexOf(name) % COLORS.length] ?? '',
    title: `${name} of ${formatCount(sizeBytes)} bytes\n${formatFigure('rate', gbPerS)} GB/s, for ${formatDuration(totalNs, 3)}`,
    choose: () => show(name, key),
  }));
  const y = { title: figure === 'busGbPerS' ? 'Bus GB/s' : 'Algorithm GB/s', format: formatCompact };
  return (
    <Listing
      session={session}
      name="bandwidth"
      beside={
        <LogPlot label="Bandwidth against size" x={{ title: 'Bytes', format: formatCompact }} y={y} dots={dots} />
      }
    />
  );
}
