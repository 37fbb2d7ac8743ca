import './Timeline.css';
import { type CSSProperties, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { TraceSession } from '../state/trace.ts';
import { useTracks } from '../state/tracks.ts';
import { listenToKeys } from './keys.ts';
import { Painter, type PainterHost } from './painter.ts';
import { Pointer } from './pointer.ts';
import { LANE_PX, laneTopPx, Rows, RULER_PX } from './rows.ts';
import { Surface } from './surface/surface.ts';
import { Tooltip } from './Tooltip.tsx';
import { TrackHeaders } from './TrackHeaders.tsx';

export function Timeline({ session }: { session: TraceSession }) {
  const showDuplicates = useTracks((state) => state.showDuplicates);
  const rows = useMemo(
    () => new Rows(session.overview.groups, (track) => showDuplicates || track.kind !== 'duplicates'),
    [session, showDuplicates],
  );
  const root = useRef<HTMLElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const rulerBase = useRef<HTMLOutputElement>(null);
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null);
  const [painter, setPainter] = useState<Painter>();
  const [failure, setFailure] = useState('');

  const pane = useEffectEvent(() => ({
    rows,
    topPx: RULER_PX,
    heightPx: scroller?.clientHeight ?? 0,
    scrollPx: scroller?.scrollTop ?? 0,
  }));

  useEffect(() => {
    if (!root.current || !canvas.current || !rulerBase.current || !scroller) return;
    const host: PainterHost = { canvas: canvas.current, rulerBase: rulerBase.current, pane: () => pane() };
    const mounted = new AbortController();
    const { signal } = mounted;
    const pointer = new Pointer(root.current, scroller, host, session, signal);
    listenToKeys(() => pointer.share, signal);
    Surface.create(host.canvas).then(
      (surface) => {
        const made = new Painter(surface, host, session);
        if (signal.aborted) return made.destroy();
        signal.addEventListener('abort', () => made.destroy());
        setPainter(made);
      },
      (error: Error) => setFailure(`The timeline needs WebGL 2, which did not start: ${error.message}`),
    );
    return () => mounted.abort();
  }, [session, scroller]);

  useLayoutEffect(() => void (rows && painter?.invalidate()), [rows, painter]);
  useScrollToTarget(rows, scroller);

  const message =
    failure || (rows.all.length ? '' : 'This trace has nothing to draw: no slices, instants or counters with a time.');
  return (
    <section
      className="timeline"
      aria-label="Timeline"
      ref={root}
      style={{ '--ruler': `${RULER_PX}px` } as CSSProperties}
    >
      <div className="ruler">
        <output className="number" aria-label="Ruler starts from" aria-live="off" ref={rulerBase} />
      </div>
      <canvas aria-busy="true" ref={canvas} />
      <div className="scroller" ref={setScroller} onScroll={painter?.invalidate}>
        <TrackHeaders rows={rows} scroller={scroller} />
      </div>
      {message && <p className="placeholder">{message}</p>}
      <Tooltip />
    </section>
  );
}

/** Brings the lane that was asked for into view, unless it is there. */
function useScrollToTarget(rows: Rows, scroller: HTMLElement | null): void {
  const target = useTracks((state) => state.scrollTarget);
  useLayoutEffect(() => {
    const row = target && rows.byTrack.get(target.track);
    if (!target || !row || !scroller) return;
    const topPx = laneTopPx(row, target.lane);
    const isInView = topPx >= scroller.scrollTop && topPx + LANE_PX <= scroller.scrollTop + scroller.clientHeight;
    if (!isInView) scroller.scrollTop = topPx - scroller.clientHeight / 2;
    useTracks.setState({ scrollTarget: undefined });
  }, [target, rows, scroller]);
}
