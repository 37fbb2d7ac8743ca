import './Timeline.css';
import { type CSSProperties, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { useMarkers } from '../state/markers.ts';
import { shell, useShell } from '../state/shell.ts';
import type { TraceSession } from '../state/trace.ts';
import { useTracks } from '../state/tracks.ts';
import { arrange } from './arrange.ts';
import { Corner, HeaderResizer } from './Corner.tsx';
import { Mouse } from './mouse.ts';
import { Painter, type PainterHost } from './painter.ts';
import { laneExtent, laneOf, MARKER_ROW_PX, MINIMAP_PX, type Pane, type Rows, RULER_PX } from './rows.ts';
import { Surface } from './surface/surface.ts';
import { Tooltip } from './Tooltip.tsx';
import { TrackHeaders } from './TrackHeaders.tsx';

/** A new context that is asked for at once after a driver's reset can be lost again. */
const NEW_CONTEXT_AFTER_MS = 200;

export function Timeline({ session }: { session: TraceSession }) {
  const { engine } = session;
  const tracks = useTracks();
  const { pinned, rest, hiddenCount } = useMemo(() => arrange(session.overview.groups, tracks), [session, tracks]);
  const hasMarkers = useMarkers((state) => state.markers.length > 0);
  const [headerPx, setHeaderPx] = useState(() => useShell.getState().settings.headerPx);
  const root = useRef<HTMLElement>(null);
  const rulerBase = useRef<HTMLOutputElement>(null);
  const [pinnedScroller, setPinnedScroller] = useState<HTMLElement | null>(null);
  const [restScroller, setRestScroller] = useState<HTMLElement | null>(null);
  const [canvas, setCanvas] = useState<HTMLCanvasElement | null>(null);
  const [contextsLost, setContextsLost] = useState(0);
  const [painter, setPainter] = useState<Painter>();
  const [failure, setFailure] = useState('');
  const panes = useEffectEvent(() => [paneOf(pinned, pinnedScroller), paneOf(rest, restScroller)]);

  useEffect(() => {
    if (!root.current || !rulerBase.current || !canvas) return;
    const host: PainterHost = { canvas, rulerBase: rulerBase.current, panes: () => panes() };
    const mounted = new AbortController();
    const { signal } = mounted;
    new Mouse(root.current, host, engine, signal);
    // A lost context may never be restored, but a new canvas gets a new one.
    const replaceCanvas = () => setTimeout(() => setContextsLost((count) => count + 1), NEW_CONTEXT_AFTER_MS);
    canvas.addEventListener('webglcontextlost', replaceCanvas, { signal });
    Surface.create(canvas).then(
      (surface) => {
        const made = new Painter(surface, host, engine);
        if (signal.aborted) return made.destroy();
        signal.addEventListener('abort', () => made.destroy());
        setPainter(made);
      },
      (error: Error) => setFailure(`The timeline needs WebGL 2, which did not start: ${error.message}`),
    );
    return () => mounted.abort();
  }, [engine, canvas]);

  useLayoutEffect(() => void (rest && painter?.invalidate()), [rest, painter]);
  useScrollToTarget(pinned, pinnedScroller);
  useScrollToTarget(rest, restScroller);

  const resizeHeader = (widthPx: number, isFinal: boolean) => {
    setHeaderPx(widthPx);
    if (isFinal) shell.changeSettings({ headerPx: widthPx });
  };
  const sizes = { '--header': `${headerPx}px`, '--minimap': `${MINIMAP_PX}px`, '--ruler': `${RULER_PX}px` };
  const emptiness = describeEmptiness(session);
  const message = failure || (rest.all.length || pinned.all.length ? '' : emptiness);
  return (
    <section
      className="timeline"
      aria-label="Timeline"
      data-empty={!session.overview.groups.length}
      ref={root}
      style={sizes as CSSProperties}
      onScrollCapture={painter?.invalidate}
    >
      <canvas key={contextsLost} aria-busy="true" ref={setCanvas} />
      <Corner hiddenCount={hiddenCount} rulerBase={rulerBase} />
      {hasMarkers && (
        <p className="marker-row muted" style={{ height: MARKER_ROW_PX }}>
          Markers
        </p>
      )}
      <section
        className="scroller pinned"
        aria-label="Pinned tracks"
        data-empty={!pinned.all.length}
        ref={setPinnedScroller}
      >
        <TrackHeaders rows={pinned} scroller={pinnedScroller} isPinned />
      </section>
      <section className="scroller rest" aria-label="Tracks" ref={setRestScroller}>
        <TrackHeaders rows={rest} scroller={restScroller} isPinned={false} />
        {message && <p className="placeholder">{message}</p>}
      </section>
      <HeaderResizer widthPx={headerPx} onResize={resizeHeader} />
      <Tooltip />
    </section>
  );
}

function describeEmptiness({ overview }: TraceSession): string {
  if (overview.groups.length) return 'No tracks are shown.';
  return overview.isLive ? 'Waiting for events…' : 'This trace has no slices, instants or counters with a time.';
}

function paneOf(rows: Rows, scroller: HTMLElement | null): Pane {
  return {
    rows,
    topPx: scroller?.offsetTop ?? 0,
    heightPx: scroller?.clientHeight ?? 0,
    scrollPx: scroller?.scrollTop ?? 0,
  };
}

/** Brings the lane that was asked for into view, if it is in this pane and not there already. */
function useScrollToTarget(rows: Rows, scroller: HTMLElement | null): void {
  const target = useTracks((state) => state.scrollTarget);
  useLayoutEffect(() => {
    const row = target && rows.byTrack.get(target.track);
    if (!target || !row || !scroller) return;
    const { topPx, heightPx } = laneExtent(row, laneOf(row, target) ?? 0);
    const isInView = topPx >= scroller.scrollTop && topPx + heightPx <= scroller.scrollTop + scroller.clientHeight;
    if (!isInView) scroller.scrollTop = topPx - scroller.clientHeight / 2;
    useTracks.setState({ scrollTarget: undefined });
  }, [target, rows, scroller]);
}
