import { formatFigure } from '../../../electron/protocol/figures.ts';
import { formatBytes, formatDuration } from '../../../electron/protocol/units.ts';
import type { RooflineRow } from '../../../electron/protocol/work.ts';
import { isMatrixKind } from '../../../electron/protocol/work.ts';
import { showAnalysis } from '../../state/analysis.ts';
import type { TraceSession } from '../../state/trace.ts';
import type { PoolFields } from './MemoryUse.tsx';
import { applies, useListing } from './use-listing.ts';

/** A line for each further answer that the trace has, which leads to its view. */
export function Leads({ session }: { session: TraceSession }) {
  return (
    <>
      {applies(session, 'roofline') && <LargestLoss session={session} />}
      {applies(session, 'memory') && <Peak session={session} />}
    </>
  );
}

const lead = (view: string, text: string) => (
  <button type="button" className="lead" onClick={() => showAnalysis(view)}>
    {text}
  </button>
);

function LargestLoss({ session }: { session: TraceSession }) {
  const {
    asked,
    rows: [first],
  } = useListing<RooflineRow>(session, 'roofline');
  if (!first || asked.isStale) return null;
  const { name, kind, lostNs, totalNs, tflops = 0, gbPerS = 0 } = first;
  const rate = isMatrixKind(kind) ? `${formatFigure('rate', tflops)} TFLOP/s` : `${formatFigure('rate', gbPerS)} GB/s`;
  const cost = lostNs ? `loses most, ${formatDuration(lostNs, 1)}` : `takes longest, ${formatDuration(totalNs, 1)}`;
  return lead('roofline', `Roofline: one shape of ${name} ${cost}, at ${rate}.`);
}

function Peak({ session }: { session: TraceSession }) {
  const { asked, rows } = useListing<PoolFields>(session, 'memory');
  const [most] = rows.toSorted((a, b) => b.peakBytes - a.peakBytes);
  if (!most || asked.isStale) return null;
  const failure = applies(session, 'outOfMemory') ? ' An allocation fails.' : '';
  return lead('memory', `Memory: ${most.name} peaks at ${formatBytes(most.peakBytes)}.${failure}`);
}
