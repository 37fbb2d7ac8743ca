import { CanvasSource } from 'pixi.js';

export const FONT_PX = 11;
export const FONT_FAMILY = '"Inter Variable", system-ui, sans-serif';

/** Glyphs are drawn at this many offsets within a pixel, so that text is evenly spaced and still sharp. */
export const PHASES = 3;

const SIZE = 1024;

/** Room for ink outside a glyph's advance. */
export const GLYPH_MARGIN = 1;

export interface Glyph {
  /** The cell of phase 0. The others follow to its right. */
  x: number;
  y: number;
  width: number;
  advance: number;
}

/** White glyphs at the screen's own resolution, drawn on first use. */
export class GlyphAtlas {
  private readonly canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
  private readonly context = this.canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D;
  readonly source = new CanvasSource({ resource: this.canvas, scaleMode: 'nearest' });
  private readonly glyphs = new Map<number, Glyph>();
  lineHeight = 0;
  private scale = 0;
  private x = 0;
  private y = 0;
  private changed = false;

  /** Starts a frame. Glyphs move only here, so those of a frame stay valid. */
  begin(scale: number): void {
    if (scale === this.scale && this.y < SIZE * 0.75) return;
    this.scale = scale;
    this.lineHeight = Math.ceil(FONT_PX * 1.45 * scale);
    this.glyphs.clear();
    this.x = 0;
    this.y = 0;
    this.context.clearRect(0, 0, SIZE, SIZE);
    this.context.font = `${FONT_PX * scale}px ${FONT_FAMILY}`;
    this.context.textRendering = 'geometricPrecision';
    this.context.fillStyle = '#fff';
    // All at once, since each new glyph uploads the whole atlas.
    for (let code = 32; code < 127; code++) this.glyph(code);
  }

  glyph(codePoint: number): Glyph {
    return this.glyphs.get(codePoint) ?? this.draw(codePoint);
  }

  flush(): void {
    if (this.changed) this.source.update();
    this.changed = false;
  }

  private draw(codePoint: number): Glyph {
    const character = codePoint < 32 ? ' ' : String.fromCodePoint(codePoint);
    const advance = this.context.measureText(character).width;
    const width = Math.ceil(advance) + 2 * GLYPH_MARGIN + 1;
    if (this.x + width * PHASES > SIZE) {
      this.x = 0;
      this.y += this.lineHeight;
    }
    const glyph = { x: this.x, y: this.y, width, advance };
    const baseline = this.y + Math.round(this.lineHeight / 2 + FONT_PX * 0.35 * this.scale);
    for (let phase = 0; phase < PHASES; phase++, this.x += width) {
      this.context.fillText(character, this.x + GLYPH_MARGIN + phase / PHASES, baseline);
    }
    this.glyphs.set(codePoint, glyph);
    this.changed = true;
    return glyph;
  }
}
