import { useCallback } from 'react';
import { formatFigure } from '../../electron/protocol/figures.ts';
import type { SliceId } from '../../electron/protocol/units.ts';
import { formatBytes, formatCompact, formatPercent } from '../../electron/protocol/units.ts';
import { readableShape } from '../../electron/protocol/work.ts';
import { Field } from '../components/Field.tsx';
import { useAnswer } from '../components/use-answer.ts';
import type { TraceSession } from '../state/trace.ts';

const rate = (figure: number | undefined, unit: string, percent?: number) =>
  figure && `${formatFigure('rate', figure)} ${unit}${percent ? `, ${formatPercent(percent)} of the peak` : ''}`;

/** What a kernel or an op does in the model's own terms. */
export function WorkFacts({ slice, session: { engine, overview } }: { slice: SliceId; session: TraceSession }) {
  const edition = overview.isLive || overview;
  // biome-ignore lint/correctness/useExhaustiveDependencies: new peaks or a capture come with a new overview.
  const ask = useCallback(() => engine.workDetails(slice), [engine, slice, edition]);
  const { answer: work, isStale } = useAnswer(ask);
  if (!work || isStale) return null;
  const { op, shape, types, modules, isBackward, source, flops, bytes } = work;
  const amounts = [flops && `${formatCompact(flops)} FLOPs`, bytes && formatBytes(bytes)].filter(Boolean).join(', ');
  const fields = {
    Op: op && `${op}${isBackward ? ', backward' : ''}`,
    Shapes: readableShape(shape),
    Types: types,
    Work: amounts,
    Rate: rate(work.tflops, 'TFLOP/s', work.flopsPercent),
    Bandwidth: rate(work.gbPerS, 'GB/s', work.bandwidthPercent),
    Module: modules.join(' › '),
    Source: source,
  };
  return (
    <>
      <h3>Work</h3>
      <dl className="selectable work" aria-label="Work">
        {Object.entries(fields).map(
          ([name, text]) =>
            Boolean(text) && (
              <Field key={name} name={name}>
                {text}
              </Field>
            ),
        )}
      </dl>
    </>
  );
}
