import { chromium } from 'playwright';
import { findOnPath } from '../scripts/shell.mjs';

/** The system's Chromium. With a display it has Mesa's WebGL, which is several times faster than its own stand-in. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: findOnPath('chromium'),
    headless: false,
    args: ['--use-angle=gl', '--ignore-gpu-blocklist', '--disable-gpu-compositing'],
  });
