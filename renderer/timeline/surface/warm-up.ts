import { Surface } from './surface.ts';

/** Starts WebGL and compiles every shader off screen. Without a GPU that takes long enough to hold up a live view. */
export async function warmUp(): Promise<void> {
  const surface = await Surface.create(document.createElement('canvas'));
  surface.begin(16, 16, 1);
  surface.mark(0, 0, 8, 8, 0xffffffff);
  surface.strip(0, 8);
  surface.line(0, 0, 8, 8, 0xffffffff, 1);
  surface.present(0);
  surface.destroy();
}
