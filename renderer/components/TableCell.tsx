import type { Column } from '../../electron/protocol/analysis.ts';
import type { Cell } from '../../electron/protocol/csv.ts';
import { formatFigure } from '../../electron/protocol/figures.ts';
import { formatCount, formatNumber } from '../../electron/protocol/units.ts';
import { describeDuration } from './durations.ts';

const CHARACTER_PX = 6.6;
const MAX_TEXT_CHARACTERS = 48;

/** Room for the padding and the arrow of a sorted column. */
const SPARE_PX = 26;

const FIGURE_PX = { count: 84, duration: 96, time: 112, bytes: 72, percent: 60, number: 120, rate: 64 };

/** The least, and its share of what is left over. */
export function widthOf({ title, type, characters = 0 }: Column): { px: number; share?: number } {
  if (type === 'name') return { px: 165, share: 1.5 };
  if (type === 'path') return { px: 130, share: 1 };
  const textPx = (length: number) => Math.ceil(length * CHARACTER_PX);
  const cellPx = type === 'text' ? textPx(Math.min(MAX_TEXT_CHARACTERS, characters)) + SPARE_PX / 2 : FIGURE_PX[type];
  return { px: Math.max(cellPx, textPx(title.length) + SPARE_PX) };
}

function formats(type: Column['type'], figure: number, isExact: boolean): [shown: string, exact: string] {
  if (Number.isNaN(figure)) return ['', ''];
  const shown = formatFigure(type, figure);
  if (type === 'count') return [shown, shown];
  if (type === 'number' || type === 'rate') return [shown, formatNumber(figure, 15)];
  if (type === 'bytes') return [isExact ? `${formatCount(figure)} B` : shown, `${formatCount(figure)} bytes`];
  if (type === 'percent') return [shown, `${figure}%`];
  return [isExact || !Number.isFinite(figure) ? describeDuration(figure) : shown, describeDuration(figure)];
}

export const cellText = ({ type }: Column, cell: Cell): string =>
  typeof cell === 'string' ? cell : type === 'text' ? String(cell) : formats(type, cell, false)[0];

export function CellView({ column: { type }, cell, isExact }: { column: Column; cell: Cell; isExact: boolean }) {
  if (typeof cell === 'string') {
    return (
      <td className={`ellipsis${type === 'name' ? '' : ' muted'}${type === 'path' ? ' keep-end' : ''}`} title={cell}>
        <bdi>{cell}</bdi>
      </td>
    );
  }
  const [shown, exact] = formats(type, cell, isExact);
  return (
    <td className="number" title={exact}>
      {shown}
    </td>
  );
}
