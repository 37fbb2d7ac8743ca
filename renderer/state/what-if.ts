import { create } from 'zustand';
import type { Selection } from '../../electron/protocol/analysis.ts';
import type { Change, Target } from '../../electron/protocol/prediction.ts';
import { PRESETS } from '../../electron/protocol/prediction.ts';
import { showAnalysis } from './analysis.ts';
import { onSessionChange } from './trace.ts';

export interface TitledChange extends Change {
  title: string;
}

/** The changes that are predicted together. If a finding's gain left out a warm-up, so does their replay. */
export const useWhatIf = create<{ changes: TitledChange[]; afterWarmUp?: Selection }>(() => ({ changes: [] }));

onSessionChange((session, before) => session?.engine === before?.engine || useWhatIf.setState({ changes: [] }, true));

export const keyOfChange = ({ target }: Pick<Change, 'target'>): string => JSON.stringify(target);

/** Adds a change, at twice the speed, and shows the prediction. */
export function whatIf(title: string, target: Target, afterWarmUp?: Selection): void {
  useWhatIf.setState(({ changes, afterWarmUp: earlier }) => ({
    afterWarmUp: afterWarmUp ?? (changes.length ? earlier : undefined),
    changes: changes.some((one) => keyOfChange(one) === keyOfChange({ target }))
      ? changes
      : [...changes, { title: target.kind === 'preset' ? PRESETS[target.preset] : title, target, factor: 0.5 }],
  }));
  showAnalysis('what-if');
}

/** Without fields, it takes the change away. */
export function editChange(change: TitledChange, fields?: Partial<Change>): void {
  useWhatIf.setState(({ changes }) => ({
    changes: changes.flatMap((one) => (one === change ? (fields ? { ...one, ...fields } : []) : one)),
  }));
}
