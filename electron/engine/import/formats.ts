import { ascendFolder } from './ascend/folder.ts';
import { ascendTimeline } from './ascend/timeline.ts';
import { chrome } from './chrome/import-chrome.ts';
import type { Format } from './format.ts';
import { perfetto } from './perfetto/format.ts';
import { rocprofv3Csv, rocprofv3Json } from './rocprofv3/formats.ts';
import { memorySnapshot } from './snapshot/format.ts';
import { sqlite } from './sqlite/import-sqlite.ts';
import { syclProf } from './sycl-prof/format.ts';
import { unreadable } from './unreadable.ts';
import { warp } from './warp/recording-reader.ts';

/** The first that recognises a file reads it. */
export const FORMATS: Format[] = [
  warp,
  ascendFolder,
  ascendTimeline,
  rocprofv3Json,
  rocprofv3Csv,
  memorySnapshot,
  unreadable,
  perfetto,
  syclProf,
  sqlite,
  chrome,
];
