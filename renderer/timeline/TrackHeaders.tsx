import { useVirtualizer } from '@tanstack/react-virtual';
import { Cpu, Gpu } from 'lucide-react';
import { useCallback } from 'react';
import type { Row, Rows } from './rows.ts';

const compactFormat = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** Counters are often bytes, where a B for billions would mislead. */
const compact = (value: number) => compactFormat.format(value).replace('B', 'G');

/** The names to the left of the tracks. Only those in view exist. */
export function TrackHeaders({ rows, scroller }: { rows: Rows; scroller: HTMLElement | null }) {
  const virtualizer = useVirtualizer({
    count: rows.all.length,
    getScrollElement: () => scroller,
    estimateSize: (index) => rows.all[index]?.heightPx ?? 0,
    // New rows bring new keys, which makes it measure again.
    getItemKey: useCallback((index: number) => rows.all[index]?.key ?? index, [rows]),
    overscan: 4,
  });
  return (
    <div className="track-headers" style={{ height: rows.heightPx }}>
      {virtualizer.getVirtualItems().map(({ index, key }) => (
        <Header key={key} row={rows.all[index] as Row} />
      ))}
    </div>
  );
}

function Header({ row }: { row: Row }) {
  const style = { top: row.topPx, height: row.heightPx };
  if (row.kind === 'group') {
    const { name, detail, isDevice } = row.group;
    return (
      <div className="group-header" style={style}>
        {isDevice ? <Gpu size={13} /> : <Cpu size={13} />}
        <h2 className="ellipsis">{name}</h2>
        <span className="ellipsis muted">{detail}</span>
      </div>
    );
  }
  const { name, values } = row.track;
  return (
    <div className="track-header" style={style}>
      <div title={name}>
        <h3 className="ellipsis">{name}</h3>
        {values && (
          <p className="muted number">
            {compact(values.min)} to {compact(values.max)}
          </p>
        )}
      </div>
    </div>
  );
}
