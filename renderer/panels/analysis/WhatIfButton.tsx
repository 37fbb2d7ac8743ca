import type { Selection } from '../../../electron/protocol/analysis.ts';
import type { Target } from '../../../electron/protocol/prediction.ts';
import { selectRange } from '../../state/selection.ts';
import { whatIf } from '../../state/what-if.ts';

/** `range` is selected first, if the change was found in only a part of the window. */
export function WhatIfButton({ title, target, range }: { title: string; target: Target; range?: Selection }) {
  const ask = () => {
    if (range) selectRange(range, { showStatistics: false });
    whatIf(title, target);
  };
  return (
    <button type="button" className="link what-if-button" onClick={ask}>
      What if…
    </button>
  );
}
