import { Surface } from './surface.ts';

let isWarm = false;

/** Starts WebGL and compiles every shader off screen, once. Without a GPU that would hold up the first picture. */
export async function warmUp(): Promise<void> {
  if (isWarm) return;
  isWarm = true;
  // The timeline says so if WebGL fails.
  const surface = await Surface.create(document.createElement('canvas')).catch(() => undefined);
  if (!surface) return;
  surface.begin(16, 16, 1);
  surface.mark(0, 0, 8, 8, 0xffffffff);
  surface.strip(0, 8);
  surface.line(0, 0, 8, 8, 0xffffffff, 1);
  surface.present(0);
  surface.destroy();
}
