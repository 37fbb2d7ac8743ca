import { useAnalysis } from '../state/analysis.ts';

export function Working() {
  const fraction = useAnalysis((state) => state.fraction);
  return `Working…${fraction === undefined ? '' : ` ${Math.floor(fraction * 100)}%`}`;
}
