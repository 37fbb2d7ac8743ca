import { formatFigure } from '../../../electron/protocol/figures.ts';
import { formatCompact, formatDuration, formatNumber } from '../../../electron/protocol/units.ts';
import type { OpKind, RooflineRow } from '../../../electron/protocol/work.ts';
import { LogPlot } from '../../components/LogPlot.tsx';
import { showDialog } from '../../state/panels.ts';
import { IS_SERVED, shell } from '../../state/shell.ts';
import type { TraceSession } from '../../state/trace.ts';
import { Listing } from './Listings.tsx';
import { useListing } from './use-listing.ts';

const COLORS: Record<OpKind, string> = {
  gemm: 'var(--compute)',
  attention: 'var(--communication)',
  convolution: 'var(--host)',
  normalisation: 'var(--copy)',
  reduction: 'var(--copy)',
  elementwise: 'var(--copy)',
};

const MAX_DOTS = 400;

/** A row with a smaller share of the longest row's time would only stretch the axes. */
const TRIFLE = 0.001;

export function Roofline({ session }: { session: TraceSession }) {
  const { rows, show } = useListing<RooflineRow>(session, 'roofline');
  const [model] = rows.map((row) => row.model);
  const longestNs = Math.max(...rows.map(({ totalNs }) => totalNs));
  const dots = rows
    .slice(0, MAX_DOTS)
    .map(({ name, shortShape, kind, flops = 0, bytes = 1, tflops = 0, totalNs, ...row }, key) => ({
      x: row.model === model && totalNs > TRIFLE * longestNs ? flops / bytes : 0,
      y: tflops,
      weight: totalNs / longestNs,
      color: COLORS[kind],
      title: `${name} ${shortShape}\n${formatFigure('rate', tflops)} TFLOP/s in ${row.type}, for ${formatDuration(totalNs, 3)}`,
      choose: () => show(name, key),
    }));
  const own = rows.filter((row) => row.model === model);
  const [{ peakGbPerS = 0 } = {}] = own;
  const peaks = new Map(
    own.flatMap(({ peakTflops, type = '' }) => (peakTflops && peakGbPerS ? [[peakTflops, type]] : [])),
  );
  const curves = Array.from(peaks, ([peak, type]) => ({
    label: `${type} ${formatNumber(peak)}`,
    yAt: (intensity: number) => Math.min(peak, (intensity * peakGbPerS) / 1000),
    kneeX: (1000 * peak) / peakGbPerS,
  }));
  return (
    <Listing
      session={session}
      name="roofline"
      beside={
        <LogPlot
          label="Roofline"
          x={{ title: 'FLOPs per byte', format: formatCompact }}
          y={{ title: 'TFLOP/s', format: formatCompact }}
          dots={dots}
          curves={curves}
        />
      }
    >
      {model !== undefined && (
        <button type="button" className="button outlined" onClick={() => showDialog({ kind: 'peaks', model })}>
          Peaks…
        </button>
      )}
      {!IS_SERVED && session.overview.hasGraphs && (
        <button
          type="button"
          className="button outlined"
          title="Choose the trace in which the graphs were captured"
          onClick={() => shell.chooseCapture()}
        >
          Capture…
        </button>
      )}
    </Listing>
  );
}
