import { chrome } from './chrome/import-chrome.ts';
import type { Format } from './format.ts';
import { warp } from './warp/recording-reader.ts';

/** The first that recognises a file reads it. */
export const FORMATS: Format[] = [warp, chrome];
