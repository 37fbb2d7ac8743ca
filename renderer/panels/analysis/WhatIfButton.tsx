import type { Selection } from '../../../electron/protocol/analysis.ts';
import type { Target } from '../../../electron/protocol/prediction.ts';
import { whatIf } from '../../state/what-if.ts';

export function WhatIfButton({
  title,
  target,
  afterWarmUp,
}: {
  title: string;
  target: Target;
  afterWarmUp?: Selection;
}) {
  return (
    <button type="button" className="link what-if-button" onClick={() => whatIf(title, target, afterWarmUp)}>
      What if…
    </button>
  );
}
