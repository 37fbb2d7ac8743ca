import type { Column } from './analysis.ts';
import { formatBytes, formatCount, formatDuration, formatNumber, formatPercent } from './units.ts';

/** A table's figure as a reader sees it. One that is not known is left out. */
export function formatFigure(type: Column['type'], figure: number): string {
  if (Number.isNaN(figure)) return '';
  if (type === 'count') return formatCount(figure);
  if (type === 'percent') return formatPercent(figure);
  if (type === 'number') return formatNumber(figure);
  if (type === 'rate') return formatNumber(figure, 3);
  if (type === 'bytes') return Math.abs(figure) < 1e4 ? `${formatCount(figure)} B` : formatBytes(figure);
  return formatDuration(figure, 3);
}
