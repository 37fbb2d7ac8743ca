import './Sheet.css';
import './EngineTable.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { ListFilter } from 'lucide-react';
import {
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useRef,
  useState,
} from 'react';
import { type Column, holdsText, type Sort, type TableRow, type TableSpec } from '../../electron/protocol/analysis.ts';
import { countOf, formatCount } from '../../electron/protocol/units.ts';
import { useKept } from '../state/kept.ts';
import type { Engine } from '../state/trace.ts';
import { CsvButtons } from './CsvButtons.tsx';
import { CellView, widthOf } from './TableCell.tsx';
import { useAnswer } from './use-answer.ts';
import { Working } from './Working.tsx';

const ROW_PX = 22;
const PAGE_ROWS = 100;
const DRAWING_WIDTH = { px: 200, share: 2 };

/** A page can be only so tall. Sorting reaches the other end, and CSV has every row. */
const MAX_SCROLLED_ROWS = 1_000_000;

/** A picture in place of the last column's figures. */
export interface Drawing {
  heading: ReactNode;
  cell(cells: TableRow['cells']): ReactNode;
}

interface Props {
  engine: Engine;
  /** Memoised. A new object opens the table again. */
  spec: TableSpec;
  firstSort: Sort;
  title: ReactNode;
  noun: string;
  onChoose(row: TableRow, column?: number): void;
  /** Whether the arrow keys choose the row that they move to. */
  choosesOnMove?: boolean;
  drawing?: Drawing;
  /** Goes above the rows, or beside them. */
  above?: ReactNode;
  beside?: ReactNode;
  /** In place of no rows. */
  whenEmpty?: string;
}

/** A sortable table whose rows stay in the engine. */
export function EngineTable(props: Props) {
  const { engine, spec, firstSort, title, noun, onChoose, choosesOnMove, drawing, above, beside, whenEmpty } = props;
  const name = spec.kind === 'analysis' ? spec.name : spec.kind;
  const [sort, setSort] = useKept(`sort of ${spec.kind} ${name}`, firstSort);
  const [active, setActive] = useState(-1);
  const [filter, setFilter] = useKept(
    `filter of ${spec.kind} ${spec.kind === 'slices' ? JSON.stringify(spec.of) : name}`,
    '',
  );
  const {
    answer: table,
    error,
    isStale,
  } = useAnswer(useCallback(() => engine.openTable(spec, sort, filter), [engine, spec, sort, filter]));
  const { rowCount = 0, columns = [] } = table ?? {};
  const shown = [...columns.entries()].filter(([, { isEmpty }]) => !isEmpty);
  const drawnAt = drawing ? columns.length - 1 : -1;
  const widths = shown.map(([at, column]) => (at === drawnAt ? DRAWING_WIDTH : widthOf(column)));
  const layout = {
    '--columns': widths.map(({ px, share }) => (share ? `minmax(${px}px, ${share}fr)` : `${px}px`)).join(' '),
    '--width': `${widths.reduce((sum, { px }) => sum + px, 0)}px`,
    '--row': `${ROW_PX}px`,
  } as CSSProperties;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: Math.min(rowCount, MAX_SCROLLED_ROWS),
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    scrollPaddingEnd: (drawing ? 2 : 1) * ROW_PX + 1,
    overscan: 8,
  });
  const items = virtualizer.getVirtualItems();
  const from = Math.floor((items[0]?.index ?? 0) / PAGE_ROWS) * PAGE_ROWS;
  const read = useCallback(
    async (first: number, end: number, names: 'short' | 'full') =>
      table && engine.tableRows(table.id, first, end, names),
    [engine, table],
  );
  const { answer: page } = useAnswer(
    useCallback(() => read(from, from + 2 * PAGE_ROWS, 'short').then((rows) => rows && { from, rows }), [read, from]),
  );

  useEffect(() => {
    if (table) scroller.current?.scrollTo(0, 0);
    setActive(-1);
  }, [table]);

  const choose = async (index: number, column?: number) => {
    const [row] = (await read(index, index + 1, 'short')) ?? [];
    if (row) onChoose(row, column);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -rowCount, End: rowCount, Enter: 0 }[
      event.key
    ];
    if (step === undefined || event.target !== event.currentTarget) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(virtualizer.options.count - 1, active + step));
    setActive(index);
    virtualizer.scrollToIndex(index);
    if (!step || choosesOnMove) choose(index);
  };
  const csvRows = async (first: number, end: number, names: 'short' | 'full') => {
    const rows = await read(first, end, names);
    if (!rows) throw new Error('It changed while it was being written.');
    return rows.map(({ cells }) => cells);
  };
  const sortBy = (column: number) =>
    setSort({ column, descending: column === sort.column ? !sort.descending : isFigure(columns[column]) });

  return (
    <div className="sheet">
      <header>
        {title}
        <span className="muted number">
          {isStale ? <Working /> : !error && countOf(rowCount, noun)}
          {rowCount > MAX_SCROLLED_ROWS && `; the first ${formatCount(MAX_SCROLLED_ROWS)} are shown`}
        </span>
        <label className="field table-filter">
          <ListFilter size={13} className="muted" />
          <input
            aria-label="Filter rows"
            placeholder="Filter"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        </label>
        <CsvButtons name={name} columns={columns} rowCount={isStale ? 0 : rowCount} rows={csvRows} />
      </header>
      {above ??
        table?.sentences.map((text) => (
          <p key={text} className="verdict">
            {text}
          </p>
        ))}
      <div className="side-by-side">
        {beside}
        {/* biome-ignore lint/a11y/useSemanticElements: the table inside it scrolls, and this takes its keys. */}
        <div
          className="engine-table"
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
                {shown.map(([index, column]) => (
                  <th
                    key={index}
                    className={index === drawnAt ? 'drawing' : holdsText(column) ? 'ellipsis' : 'number'}
                    aria-sort={index === sort.column ? (sort.descending ? 'descending' : 'ascending') : undefined}
                  >
                    <button type="button" onClick={() => sortBy(index)}>
                      {index === drawnAt ? drawing?.heading : column.title}
                      {index === sort.column && index !== drawnAt && (sort.descending ? ' ↓' : ' ↑')}
                    </button>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody style={{ height: virtualizer.getTotalSize() }}>
              {items.map(({ index, start }) => {
                const cells = page?.rows[index - page.from]?.cells;
                const onClick = ({ target }: MouseEvent) => {
                  setActive(index);
                  choose(index, shown[(target as HTMLElement).closest('td')?.cellIndex ?? 0]?.[0]);
                };
                return (
                  <tr key={index} aria-selected={index === active} style={{ top: start }} onClick={onClick}>
                    {cells &&
                      shown.map(([at, column]) =>
                        at === drawnAt ? (
                          <td key={at} className="drawing">
                            {drawing?.cell(cells)}
                          </td>
                        ) : (
                          <CellView
                            key={at}
                            column={column}
                            cell={cells[at] ?? ''}
                            isExact={spec.kind === 'slices' || spec.kind === 'kernels'}
                          />
                        ),
                      )}
                  </tr>
                );
              })}
            </tbody>
          </table>
          {!rowCount && !isStale && (error ?? whenEmpty) && !filter && (
            <p className="muted empty">{error ?? whenEmpty}</p>
          )}
        </div>
      </div>
    </div>
  );
}

const isFigure = (column?: Column) => column !== undefined && !holdsText(column) && column.type !== 'time';
