import type { Color } from './surface/instances.ts';

export interface Palette {
  background: Color;
  band: Color;
  line: Color;
  grid: Color;
  text: Color;
  muted: Color;
  accent: Color;
  label: Color;
  /** By a name's colour key. */
  slices: Color[];
  /** The same hues with more contrast, for slices of a pixel or less. */
  thinSlices: Color[];
}

const HUES = [250, 150, 60, 305, 200, 25, 115, 340, 225, 85, 175, 280];

export const withAlpha = (color: Color, alpha: number): Color =>
  ((color & 0xffffff) | (Math.round(alpha * 255) << 24)) >>> 0;

export function premultiplied(color: Color, alpha: number): Color {
  const weight = Math.round(alpha * 256);
  const redBlue = (((color & 0xff00ff) * weight) >>> 8) & 0xff00ff;
  const green = (((color & 0xff00) * weight) >>> 8) & 0xff00;
  return (redBlue | green | (Math.round(alpha * 255) << 24)) >>> 0;
}

/** The current theme's colours. The style sheet is their one source, and a canvas turns them into pixels. */
export function readPalette(): Palette {
  const context = new OffscreenCanvas(1, 1).getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  const probe = document.body.appendChild(document.createElement('span'));
  const resolve = (css: string): Color => {
    probe.style.color = css;
    context.fillStyle = getComputedStyle(probe).color;
    context.fillRect(0, 0, 1, 1);
    return new Uint32Array(context.getImageData(0, 0, 1, 1).data.buffer)[0] ?? 0;
  };
  // Two tones of each hue, all with enough contrast under one label colour.
  const tones = [
    (hue: number) => `light-dark(oklch(0.83 0.075 ${hue}), oklch(0.47 0.075 ${hue}))`,
    (hue: number) => `light-dark(oklch(0.76 0.085 ${hue + 12}), oklch(0.41 0.07 ${hue + 12}))`,
  ];
  const palette = {
    background: resolve('var(--surface)'),
    band: resolve('var(--raised)'),
    line: resolve('var(--line)'),
    grid: resolve('color-mix(in srgb, var(--line) 45%, var(--surface))'),
    text: resolve('var(--text)'),
    muted: resolve('var(--muted)'),
    accent: resolve('var(--accent)'),
    label: resolve('light-dark(#14171c, #f4f6f9)'),
    slices: tones.flatMap((tone) => HUES.map((hue) => resolve(tone(hue)))),
    thinSlices: [0, 12].flatMap((shift) =>
      HUES.map((hue) => resolve(`light-dark(oklch(0.64 0.1 ${hue + shift}), oklch(0.62 0.09 ${hue + shift}))`)),
    ),
  };
  probe.remove();
  return palette;
}
