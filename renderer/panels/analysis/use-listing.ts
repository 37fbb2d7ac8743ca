import { useCallback } from 'react';
import type { AnalysisRows } from '../../../electron/protocol/analysis.ts';
import { useAnswer } from '../../components/use-answer.ts';
import { showEvidence } from '../../state/analysis.ts';
import type { TraceSession } from '../../state/trace.ts';
import { useRange } from '../range.tsx';

/** The first rows of a declared analysis for the selected range, and the way from a row to its slices. */
export function useListing<Fields>(session: TraceSession, name: string) {
  const { engine } = session;
  const selection = useRange(session);
  const asked = useAnswer(
    useCallback(
      () => engine.listing(name, selection) as Promise<AnalysisRows<Fields> | undefined>,
      [engine, name, selection],
    ),
  );
  const show = (title: string, key: number) => showEvidence(title, { kind: 'row', analysis: name, selection, key });
  return { asked, rows: asked.answer?.rows ?? [], show };
}

export const applies = ({ overview }: TraceSession, name: string): boolean =>
  overview.analyses.some((one) => one.name === name && one.applies);
