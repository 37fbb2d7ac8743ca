import { ascendFolder } from './ascend/folder.ts';
import { ascendTimeline } from './ascend/timeline.ts';
import { chrome } from './chrome/import-chrome.ts';
import { firefox } from './firefox/format.ts';
import type { Format } from './format.ts';
import { onnxRuntime } from './onnx/format.ts';
import { perfScript } from './perf-script/format.ts';
import { perfetto } from './perfetto/format.ts';
import { rocprofv3Csv, rocprofv3Json } from './rocprofv3/formats.ts';
import { memorySnapshot } from './snapshot/format.ts';
import { speedscope } from './speedscope/format.ts';
import { nsightReport, sqlite } from './sqlite/import-sqlite.ts';
import { syclProf } from './sycl-prof/format.ts';
import { unreadable } from './unreadable.ts';
import { v8Profile } from './v8/format.ts';
import { warp } from './warp/recording-reader.ts';
import { xplane } from './xplane/format.ts';

/** The first that recognises a file reads it. */
export const FORMATS: Format[] = [
  warp,
  ascendFolder,
  ascendTimeline,
  rocprofv3Json,
  rocprofv3Csv,
  memorySnapshot,
  xplane,
  nsightReport,
  unreadable,
  perfetto,
  syclProf,
  sqlite,
  onnxRuntime,
  firefox,
  speedscope,
  v8Profile,
  perfScript,
  chrome,
];
