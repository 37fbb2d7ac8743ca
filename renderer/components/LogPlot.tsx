import './LogPlot.css';
import { useCallback, useState } from 'react';

export interface Dot {
  x: number;
  y: number;
  /** From 0 to 1. It sets the dot's area. */
  weight: number;
  color: string;
  title: string;
  choose(): void;
}

export interface Curve {
  label: string;
  /** It must be straight on both sides of `kneeX`. */
  yAt(x: number): number;
  kneeX?: number;
}

interface Axis {
  title: string;
  format(value: number): string;
}

interface Props {
  label: string;
  x: Axis;
  y: Axis;
  dots: Dot[];
  curves?: Curve[];
}

const MARGIN_PX = { left: 44, right: 14, top: 20, bottom: 32 };
const MIN_TICK_GAP_PX = { x: 56, y: 22 };
const RADIUS_PX = { least: 2.5, most: 11 };

/** Whole powers of ten around some values, laid out between two pixels. */
function scaleOf(values: number[], fromPx: number, toPx: number, gapPx: number) {
  const low = Math.floor(Math.log10(Math.min(...values)) - 0.05);
  const high = Math.ceil(Math.log10(Math.max(...values)) + 0.05);
  const stride = Math.max(1, Math.ceil((gapPx * (high - low)) / Math.abs(toPx - fromPx)));
  return {
    ends: [10 ** low, 10 ** high] as const,
    ticks: Array.from({ length: Math.floor((high - low) / stride) + 1 }, (_, at) => Number(`1e${low + at * stride}`)),
    px: (value: number) => fromPx + ((toPx - fromPx) * (Math.log10(value) - low)) / (high - low),
  };
}

/** A scatter plot with two logarithmic axes. The table beside it has the same rows for the keyboard. */
export function LogPlot({ label, x, y, dots: all, curves = [] }: Props) {
  const [{ width, height }, setSize] = useState({ width: 0, height: 0 });
  const measure = useCallback((box: HTMLElement) => {
    const observer = new ResizeObserver(() => setSize({ width: box.clientWidth, height: box.clientHeight }));
    observer.observe(box);
    return () => observer.disconnect();
  }, []);
  const dots = all.filter((dot) => dot.x > 0 && dot.y > 0).sort((a, b) => b.weight - a.weight);
  if (!dots.length) return null;
  const [rightPx, bottomPx] = [width - MARGIN_PX.right, height - MARGIN_PX.bottom];
  const knees = curves.flatMap(({ kneeX }) => kneeX ?? []);
  const xs = scaleOf([...dots.map((dot) => dot.x), ...knees], MARGIN_PX.left, rightPx, MIN_TICK_GAP_PX.x);
  const tops = curves.map(({ yAt, kneeX }) => yAt(kneeX ?? Math.max(...dots.map((dot) => dot.x))));
  const ys = scaleOf([...dots.map((dot) => dot.y), ...tops], bottomPx, MARGIN_PX.top, MIN_TICK_GAP_PX.y);
  return (
    <aside className="log-plot" ref={measure}>
      <svg width={width} height={height} role="img" aria-label={label}>
        {xs.ticks.map((tick) => (
          <g key={tick}>
            <path className="grid" d={`M${xs.px(tick)} ${MARGIN_PX.top}V${bottomPx}`} />
            <text x={xs.px(tick)} y={bottomPx + 13} textAnchor="middle">
              {x.format(tick)}
            </text>
          </g>
        ))}
        {ys.ticks.map((tick) => (
          <g key={tick}>
            <path className="grid" d={`M${MARGIN_PX.left} ${ys.px(tick)}H${rightPx}`} />
            <text x={MARGIN_PX.left - 5} y={ys.px(tick) + 4} textAnchor="end">
              {y.format(tick)}
            </text>
          </g>
        ))}
        <text x={rightPx} y={height - 5} textAnchor="end">
          {x.title}
        </text>
        <text x={6} y={12}>
          {y.title}
        </text>
        <svg y={0} height={Math.max(0, bottomPx)} aria-hidden>
          {curves.map(({ label: name, yAt, kneeX }) => (
            <g key={name}>
              <polyline
                points={[xs.ends[0], kneeX ?? xs.ends[0], xs.ends[1]]
                  .map((at) => `${xs.px(at)},${ys.px(yAt(at))}`)
                  .join(' ')}
              />
              <text x={rightPx} y={ys.px(yAt(xs.ends[1])) - 4} textAnchor="end">
                {name}
              </text>
            </g>
          ))}
        </svg>
        {dots.map(({ title, color, weight, choose, ...dot }) => (
          <circle
            key={title}
            cx={xs.px(dot.x)}
            cy={ys.px(dot.y)}
            r={Math.max(RADIUS_PX.least, RADIUS_PX.most * Math.sqrt(weight))}
            fill={color}
            onPointerUp={choose}
          >
            <title>{title}</title>
          </circle>
        ))}
      </svg>
    </aside>
  );
}
