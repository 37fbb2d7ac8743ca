// Lets PixiJS run under a content security policy that forbids eval.
import 'pixi.js/unsafe-eval';
import { BufferImageSource, Container, Ticker, WebGLRenderer } from 'pixi.js';
import { FONT_FAMILY, FONT_PX, GLYPH_MARGIN, GlyphAtlas, PHASES } from './glyph-atlas.ts';
import { type Color, Instances } from './instances.ts';

const ELLIPSIS = 0x2026;
const OPAQUE_WHITE = 0xffffffff;

/** No lane is lower than this, which bounds how many fit on the surface. */
const MIN_STRIP_PX = 12;

/**
 * What the timeline draws on, in CSS pixels. From the bottom up its layers are backdrops, strips, marks, text and
 * lines. A strip is one row of pixels stretched to a lane's height, so a lane is one quad however many slices it has.
 */
export class Surface {
  widthPx = 0;
  heightPx = 0;
  /** Device pixels in a CSS pixel. */
  scale = 1;
  private clipTop = 0;
  private clipBottom = 0;

  private readonly atlas = new GlyphAtlas();
  private stripPixels = new Uint32Array(1);
  private stripCount = 0;
  private readonly stripSource = new BufferImageSource({
    resource: new Uint8Array(4),
    width: 1,
    height: 1,
    format: 'rgba8unorm',
    scaleMode: 'nearest',
    alphaMode: 'premultiplied-alpha',
  });

  private readonly backdrops = new Instances('solid');
  private readonly strips = new Instances('textured', this.stripSource);
  private readonly marks = new Instances('solid');
  private readonly glyphs = new Instances('textured', this.atlas.source);
  private readonly lines = new Instances('line');
  private readonly layers = [this.backdrops, this.strips, this.marks, this.glyphs, this.lines];
  private readonly stage = new Container({ children: this.layers.map((layer) => layer.mesh) });

  private constructor(private readonly renderer: WebGLRenderer) {}

  static async create(canvas: HTMLCanvasElement): Promise<Surface> {
    const renderer = new WebGLRenderer();
    await Promise.all([
      renderer.init({ canvas, antialias: false, depth: false, skipExtensionImports: true, gcActive: false }),
      document.fonts.load(`${FONT_PX}px ${FONT_FAMILY}`, 'aµ…'),
    ]);
    // Its scheduler would ask for every frame, even when nothing is drawn.
    Ticker.system.stop();
    return new Surface(renderer);
  }

  destroy(): void {
    this.renderer.destroy();
  }

  /** The size is in device pixels. */
  begin(width: number, height: number, scale: number): void {
    const rows = Math.ceil(height / scale / MIN_STRIP_PX) + 4;
    if (width !== this.renderer.width || height !== this.renderer.height || scale !== this.scale) {
      this.renderer.resize(width, height, 1);
      this.stripPixels = new Uint32Array(width * rows);
      this.stripSource.resource = new Uint8Array(this.stripPixels.buffer);
      this.stripSource.resize(width, rows);
    }
    this.scale = scale;
    this.widthPx = width / scale;
    this.heightPx = height / scale;
    this.stripCount = 0;
    this.atlas.begin(scale);
    this.clip(0, this.heightPx);
  }

  present(background: Color): void {
    this.atlas.flush();
    this.stripSource.update();
    for (const layer of this.layers) layer.flush();
    const clearColor = [0, 8, 16].map((shift) => ((background >> shift) & 255) / 255);
    this.renderer.render({ container: this.stage, clearColor: [...clearColor, 1] });
  }

  /** Instead of `present`, it leaves the last frame on the screen. */
  discard(): void {
    for (const layer of this.layers) layer.discard();
  }

  /** Keeps what follows between two heights. */
  clip(topPx: number, bottomPx: number): void {
    this.clipTop = this.snap(topPx);
    this.clipBottom = this.snap(bottomPx);
  }

  backdrop(leftPx: number, topPx: number, rightPx: number, bottomPx: number, color: Color): void {
    this.addRectangle(this.backdrops, leftPx, topPx, rightPx, bottomPx, color);
  }

  mark(leftPx: number, topPx: number, rightPx: number, bottomPx: number, color: Color): void {
    this.addRectangle(this.marks, leftPx, topPx, rightPx, bottomPx, color);
  }

  /** A cleared row of premultiplied device pixels, to be filled before `present`. */
  strip(topPx: number, bottomPx: number): Uint32Array {
    const { width } = this.renderer;
    const row = this.stripCount++;
    const top = Math.max(this.clipTop, this.snap(topPx));
    const bottom = Math.min(this.clipBottom, this.snap(bottomPx));
    if (top < bottom) this.strips.add(0, top, width, bottom, OPAQUE_WHITE, 0, row + 0.5, width, row + 0.5);
    return this.stripPixels.subarray(row * width, (row + 1) * width).fill(0);
  }

  measure(text: string): number {
    let width = 0;
    for (const character of text) width += this.atlas.glyph(character.codePointAt(0) ?? 0).advance;
    return width / this.scale;
  }

  /** Text that does not fit ends in an ellipsis. */
  text(text: string, leftPx: number, middlePx: number, color: Color, maxWidthPx = Number.POSITIVE_INFINITY): void {
    const top = Math.round(middlePx * this.scale - this.atlas.lineHeight / 2);
    let pen = Math.round(leftPx * this.scale);
    const shown = this.fit(text, maxWidthPx * this.scale);
    for (let i = 0; i < shown; i++) {
      const codePoint = text.codePointAt(i) ?? 0;
      if (codePoint > 0xffff) i++;
      pen = this.addGlyph(codePoint, pen, top, color);
    }
    if (shown && shown < text.length) this.addGlyph(ELLIPSIS, pen, top, color);
  }

  /** A stroke whose width can taper, which also makes triangles. */
  line(
    x0: number,
    y0: number,
    x1: number,
    y1: number,
    color: Color,
    startWidthPx: number,
    endWidthPx = startWidthPx,
  ): void {
    const { scale, clipTop, clipBottom } = this;
    const rise = (y1 - y0) * scale;
    let [from, to] = [0, 1];
    if (rise) {
      const crossings = [(clipTop - y0 * scale) / rise, (clipBottom - y0 * scale) / rise];
      [from, to] = [Math.max(0, Math.min(...crossings)), Math.min(1, Math.max(...crossings))];
    } else if (x0 === x1 || y0 * scale < clipTop || y0 * scale > clipBottom) {
      return;
    }
    if (from >= to) return;
    const at = (start: number, end: number, share: number) => (start + (end - start) * share) * scale;
    const halfWidth = (share: number) => at(startWidthPx, endWidthPx, share) / 2;
    this.lines.add(
      at(x0, x1, from),
      at(y0, y1, from),
      at(x0, x1, to),
      at(y0, y1, to),
      color,
      halfWidth(from),
      halfWidth(to),
    );
  }

  /** How many code units fit, leaving room for an ellipsis if that is not all. */
  private fit(text: string, maxWidth: number): number {
    const ellipsis = this.atlas.glyph(ELLIPSIS).advance;
    let width = 0;
    let withEllipsis = 0;
    for (let i = 0; i < text.length; i++) {
      const codePoint = text.codePointAt(i) ?? 0;
      if (codePoint > 0xffff) i++;
      width += this.atlas.glyph(codePoint).advance;
      if (width > maxWidth) return withEllipsis;
      if (width + ellipsis <= maxWidth) withEllipsis = i + 1;
    }
    return text.length;
  }

  /** Returns where the next glyph goes. */
  private addGlyph(codePoint: number, pen: number, top: number, color: Color): number {
    const { x, y, width, advance } = this.atlas.glyph(codePoint);
    const shownTop = Math.max(top, this.clipTop);
    const shownBottom = Math.min(top + this.atlas.lineHeight, this.clipBottom);
    if (codePoint > 32 && shownTop < shownBottom) {
      const left = Math.floor(pen) - GLYPH_MARGIN;
      const cell = x + Math.floor((pen - Math.floor(pen)) * PHASES) * width;
      this.glyphs.add(
        left,
        shownTop,
        left + width,
        shownBottom,
        color,
        cell,
        y + shownTop - top,
        cell + width,
        y + shownBottom - top,
      );
    }
    return pen + advance;
  }

  private addRectangle(
    layer: Instances,
    leftPx: number,
    topPx: number,
    rightPx: number,
    bottomPx: number,
    color: Color,
  ): void {
    const left = this.snap(Math.max(-1, leftPx));
    const right = Math.max(left + 1, this.snap(Math.min(this.widthPx + 1, rightPx)));
    const top = this.snap(topPx);
    const bottom = Math.min(this.clipBottom, Math.max(top + 1, this.snap(bottomPx)));
    if (rightPx >= 0 && leftPx <= this.widthPx && Math.max(top, this.clipTop) < bottom) {
      layer.add(left, Math.max(top, this.clipTop), right, bottom, color);
    }
  }

  private snap(px: number): number {
    return Math.round(px * this.scale);
  }
}
