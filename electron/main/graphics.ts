import { existsSync } from 'node:fs';
import { app } from 'electron';

/** Those of the kernel's own drivers, of NVIDIA's and of WSL. */
const GPU_DEVICES = ['/dev/dri/renderD128', '/dev/nvidiactl', '/dev/dxg'];

/** Makes WebGL work, and work fast, on remote desktops. It must run before the app is ready. */
export function chooseGraphics(): void {
  const { commandLine } = app;
  // With no OpenGL at all, SwiftShader is what is left. It counts as unsafe for web pages' shaders, and ours are our own.
  commandLine.appendSwitch('enable-unsafe-swiftshader');
  if (process.platform !== 'linux') return;
  // Chromium blocks Mesa's software OpenGL, though it is several times faster than SwiftShader.
  commandLine.appendSwitch('use-angle', 'gl');
  commandLine.appendSwitch('ignore-gpu-blocklist');
  // Putting the page together in software OpenGL costs more than drawing the timeline does.
  if (!GPU_DEVICES.some(existsSync)) commandLine.appendSwitch('disable-gpu-compositing');
}
