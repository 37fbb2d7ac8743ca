import type { Target } from '../../../electron/protocol/prediction.ts';
import { whatIf } from '../../state/what-if.ts';

export function WhatIfButton({ title, target }: { title: string; target: Target }) {
  return (
    <button type="button" className="link what-if-button" onClick={() => whatIf(title, target)}>
      What if…
    </button>
  );
}
