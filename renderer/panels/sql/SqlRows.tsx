import '../../components/EngineTable.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type CSSProperties, type KeyboardEvent, type MouseEvent, useMemo, useRef, useState } from 'react';
import {
  holdsSliceIds,
  type SqlColumn,
  type SqlResult,
  type SqlValue,
  sqlText,
} from '../../../electron/protocol/sql.ts';
import { formatDuration } from '../../../electron/protocol/units.ts';
import { selectSlice } from '../../state/selection.ts';

const ROW_PX = 22;
const CHARACTER_PX = 7.8;
const PADDING_PX = 26;
const LEAST_TEXT_PX = 170;
const MEASURED_ROWS = 200;
const MAX_COLUMN_CHARACTERS = 44;
const MAX_CELL_CHARACTERS = 2000;

const isNanoseconds = ({ name, kind }: SqlColumn) => kind !== 'other' && /_ns\b/i.test(name);

function show(value: SqlValue, column: SqlColumn): string {
  const text = sqlText(value).slice(0, MAX_CELL_CHARACTERS);
  if (value === null) return 'NULL';
  if (column.kind === 'other' || /(^|_)(id|rank)\b/i.test(column.name)) return text;
  return text.replace(/^-?\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ','));
}

function widthsOf({ columns, rows }: SqlResult): number[] {
  const measured = rows.slice(0, MEASURED_ROWS);
  return columns.map((column, at) => {
    const longest = Math.max(column.name.length, ...measured.map((row) => show(row[at] ?? null, column).length));
    return Math.ceil(Math.min(MAX_COLUMN_CHARACTERS, longest) * CHARACTER_PX) + PADDING_PX;
  });
}

interface Props {
  result: SqlResult;
  /** With instants. */
  sliceCount: number;
  isStale: boolean;
}

export function SqlRows({ result, sliceCount, isStale }: Props) {
  const { columns, rows } = result;
  const [active, setActive] = useState(-1);
  const widths = useMemo(() => widthsOf(result), [result]);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    scrollPaddingEnd: ROW_PX + 1,
    overscan: 8,
  });
  // Texts give way before figures are pushed out of sight.
  const leastPx = widths.map((px, at) => (columns[at]?.kind === 'other' ? Math.min(px, LEAST_TEXT_PX) : px));
  const layout = {
    '--columns': widths.map((px, at) => `minmax(${leastPx[at]}px, ${px}px)`).join(' '),
    '--width': `${leastPx.reduce((sum, px) => sum + px, 0)}px`,
    '--row': `${ROW_PX}px`,
  } as CSSProperties;

  const slicesOf = (index: number) =>
    columns.map((column, at) => {
      const value = rows[index]?.[at];
      return holdsSliceIds(column) && typeof value === 'number' && value >= 0 && value < sliceCount ? value : undefined;
    });
  const choose = (index: number, showDetails: boolean, column = -1) => {
    setActive(index);
    const slices = slicesOf(index);
    const slice = slices[column] ?? slices.find((id) => id !== undefined);
    if (slice !== undefined) selectSlice(slice, { showDetails });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const { length } = rows;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -length, End: length, Enter: 0 }[
      event.key
    ];
    if (step === undefined || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(length - 1, active + step));
    virtualizer.scrollToIndex(index);
    choose(index, !step);
  };

  return (
    // biome-ignore lint/a11y/useSemanticElements: the table inside it scrolls, and this takes its keys.
    <div
      className="engine-table sql-rows"
      role="grid"
      tabIndex={0}
      aria-busy={isStale}
      ref={scroller}
      onKeyDown={onKeyDown}
      style={layout}
    >
      <table role="presentation">
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th key={name} className={kind === 'other' ? 'ellipsis' : 'ellipsis number'} title={name}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => {
            const slices = slicesOf(index);
            const onClick = ({ target, detail: clicks }: MouseEvent) =>
              choose(index, clicks > 1, (target as HTMLElement).closest('td')?.cellIndex);
            return (
              <tr key={index} aria-selected={index === active} style={{ top: start }} onClick={onClick}>
                {columns.map((column, at) => {
                  const value = rows[index]?.[at] ?? null;
                  const text = show(value, column);
                  const look = value === null ? 'muted' : slices[at] === undefined ? '' : 'link';
                  return (
                    <td
                      key={column.name}
                      className={`ellipsis ${column.kind === 'other' ? '' : 'number'} ${look}`}
                      title={isNanoseconds(column) && typeof value === 'number' ? formatDuration(value) : text}
                    >
                      <bdi>{text}</bdi>
                    </td>
                  );
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
