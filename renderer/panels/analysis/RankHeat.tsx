import { type KeyboardEvent, type MouseEvent, useEffect, useRef, useState } from 'react';
import { extentOf, type RankMap, rankInColumn } from '../../../electron/protocol/rank-map.ts';
import { formatDuration } from '../../../electron/protocol/units.ts';

export interface HeatCell {
  place: number;
  step: number;
}

/** Ranks share columns beyond this many, so that the one rank that stands out is still a few pixels wide. */
const MAX_COLUMNS = 256;

const MOVES: Record<string, [ranks: number, steps: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const within = (value: number, count: number) => Math.max(0, Math.min(count - 1, Math.floor(value)));

/** Ranks from left to right, and steps from the top down. */
export function RankHeat({ map, cells, onChoose }: { map: RankMap; cells: number[]; onChoose(cell: HeatCell): void }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [at, setAt] = useState<HeatCell>();
  const { ranks, steps } = map;
  const columns = Math.min(MAX_COLUMNS, ranks.length);
  const [least, most] = extentOf(cells);
  useEffect(() => {
    const context = canvas.current?.getContext('2d');
    if (!context) return;
    // The canvas is a mask for the theme's colour, so only the opacity is drawn.
    const image = context.createImageData(columns, map.steps.length);
    for (let pixel = 0; pixel < columns * map.steps.length; pixel++) {
      const step = Math.floor(pixel / columns);
      const ns = cells[rankInColumn(map, cells, step, pixel % columns, columns) * map.steps.length + step] ?? -1;
      image.data[4 * pixel + 3] = ns < 0 ? 0 : 20 + (235 * (ns - least)) / (most - least || 1);
    }
    context.putImageData(image, 0, 0);
    context.globalCompositeOperation = 'source-in';
    context.fillStyle = getComputedStyle(context.canvas).color;
    context.fillRect(0, 0, columns, map.steps.length);
  }, [map, cells, columns, least, most]);

  function cellAt({ currentTarget, clientX, clientY }: MouseEvent): HeatCell {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const step = within(((clientY - top) / height) * steps.length, steps.length);
    return {
      step,
      place: rankInColumn(map, cells, step, within(((clientX - left) / width) * columns, columns), columns),
    };
  }
  function onKeyDown(event: KeyboardEvent) {
    const [across, down = 0] = MOVES[event.key] ?? [];
    if (across === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    const { place = -across, step = -down } = at ?? {};
    setAt({ place: within(place + across, ranks.length), step: within(step + down, steps.length) });
  }
  const ns = at && cells[at.place * steps.length + at.step];
  return (
    <figure className="rank-heat">
      <span className="steps muted">
        <span>Step {steps[0]?.number}</span>
        <span>{steps.length > 1 && steps.at(-1)?.number}</span>
      </span>
      <button
        type="button"
        className="cells"
        aria-label="Heat map of ranks against steps"
        onMouseMove={(event) => setAt(cellAt(event))}
        onClick={(event) => onChoose(event.detail || !at ? cellAt(event) : at)}
        onKeyDown={onKeyDown}
      >
        <canvas ref={canvas} width={columns} height={steps.length} />
        {at && (
          <i
            style={{
              left: `${(100 * (Math.ceil(((at.place + 1) * columns) / ranks.length) - 1)) / columns}%`,
              top: `${(100 * at.step) / steps.length}%`,
              width: `${100 / columns}%`,
              height: `${100 / steps.length}%`,
            }}
          />
        )}
      </button>
      <figcaption className="muted">
        <span>{ranks[0]?.name}</span>
        <output className="ellipsis">
          {at && ns !== undefined
            ? `${ranks[at.place]?.name}, step ${steps[at.step]?.number}: ${ns < 0 ? 'not recorded' : formatDuration(ns, 1)}`
            : 'Click a rank to see it beside a typical rank'}
        </output>
        <span className="scale">
          {formatDuration(least, 1)} <i /> {formatDuration(most, 1)}
        </span>
        <span>{ranks.at(-1)?.name}</span>
      </figcaption>
    </figure>
  );
}
