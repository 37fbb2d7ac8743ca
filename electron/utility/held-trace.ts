// The one trace of an engine's process, and what its parent and its windows may ask of it.
import { join } from 'node:path';
import { createBirpc } from 'birpc';
import { Insights } from '../engine/analysis/insights.ts';
import { alignSources } from '../engine/analysis/ranks/align-sources.ts';
import { answerQueries } from '../engine/answers/answer-queries.ts';
import { exportTrace } from '../engine/export/export-trace.ts';
import { assertReplaceable, replaceFile } from '../engine/export/replace-file.ts';
import { saveRecording } from '../engine/export/save-recording.ts';
import { fingerprintOf } from '../engine/import/source/fingerprint.ts';
import { openSource } from '../engine/import/source/open-source.ts';
import { LiveTrace } from '../engine/load/live-trace.ts';
import { itemAt } from '../engine/model/columns.ts';
import { pageBudget } from '../engine/model/page-budget.ts';
import { describeError } from '../engine/model/trace-error.ts';
import { applyHints, openTrace } from '../engine/open-trace.ts';
import { Job } from '../engine/query/job.ts';
import { layOutTracks } from '../engine/query/layout.ts';
import { argsOf } from '../engine/query/slice-args.ts';
import { summarize } from '../engine/query/summary.ts';
import { clearCache } from '../engine/store/cache-folder.ts';
import type { LoadedTrace } from '../engine/store/loaded-trace.ts';
import type { EngineEvents, EngineQueries, Progress } from '../protocol/engine.ts';
import type { Channel, EngineControl, EngineControlEvents } from '../protocol/engine-control.ts';
import type { ExportRequest } from '../protocol/shell.ts';
import { previewer } from './preview.ts';

/** Each report repaints the window, which without a GPU takes time from the load itself. */
const PROGRESS_INTERVAL_MS = 300;

/** The first picture and the Overview go first. */
const WARM_UP_AFTER_MS = 3000;

let loaded: LoadedTrace | undefined;
let live: LiveTrace | undefined;
let following: Promise<void> | undefined;
let exporting: { abort: AbortController; done: Promise<void> } | undefined;
let reportedAt = 0;
let main: EngineControlEvents;

function heldTrace(): LoadedTrace {
  if (!loaded) throw new Error('no trace is loaded');
  return loaded;
}

function onProgress(progress: Progress): void {
  if (progress.stage !== 'indexing' && performance.now() - reportedAt < PROGRESS_INTERVAL_MS) return;
  reportedAt = performance.now();
  main.progress(progress);
}

/** An error loses its code on the way to another process, so it is put into words here. */
function explain(error: unknown): never {
  throw new Error(describeError(error));
}

function showPreview(preview: LoadedTrace): void {
  if (loaded) return;
  loaded = preview;
  main.previewReady();
}

/** A stored source has not been read, so its first args that are in no set could take as long as a load. */
async function warmUp(whole: LoadedTrace): Promise<void> {
  const { slices, sources } = whole.trace;
  if (whole.isFromCache && sources.length === 1 && slices.length)
    await argsOf(whole, slices.length - 1).catch(() => {});
}

async function writeExport(
  path: string,
  { kind, selection, markers }: ExportRequest,
  title: string,
  signal: AbortSignal,
) {
  const whole = heldTrace();
  if (kind === 'trace') return exportTrace(whole, path, { onProgress, signal, selection, markers });
  const { reportPage } = await import('../engine/export/report/report-page.ts');
  const page = await reportPage(new Job(signal), whole, { title, selection, markers });
  await replaceFile(path, whole.readFiles, (file) => file.writeFile(page));
}

const control: EngineControl = {
  async load(paths, { wantsPreview, ...request }) {
    const watch = wantsPreview ? previewer(paths, showPreview) : undefined;
    const whole = await openTrace(paths, {
      ...request,
      builderScript: join(import.meta.dirname, 'builder.cjs'),
      onProgress(progress) {
        watch?.(progress);
        onProgress(progress);
      },
    }).catch(explain);
    loaded = whole;
    // The window shows the old trace until it has these, so they count as part of the load.
    summarize(whole.trace);
    layOutTracks(whole.trace);
    pageBudget.widen();
    setTimeout(() => warmUp(whole), WARM_UP_AFTER_MS);
    return { fingerprint: await whole.fingerprint().catch(explain), files: whole.paths };
  },
  async align(alignment) {
    await alignSources(heldTrace(), alignment).catch(explain);
    for (const listener of heldTrace().onMoved) await listener();
  },
  async hint(hints) {
    await applyHints(heldTrace(), hints).catch(explain);
    for (const listener of heldTrace().onMoved) await listener();
  },
  profile: (steps) => new Insights(heldTrace()).profile(new Job(), steps).then(({ profile }) => profile, explain),
  async follow(path) {
    live = await LiveTrace.open(path).catch(explain);
    loaded = live.loaded;
    // An engine that cannot read on is of no use, and the window tells of its death.
    following = live.follow().catch((error) => {
      console.error(error);
      process.exit(1);
    });
  },
  async saveRecording(path) {
    const { bytes: source, path: sourcePath } = itemAt(heldTrace().inputs, 0).file;
    const bytes = await saveRecording(source, sourcePath, path).catch(explain);
    const saved = await openSource(path);
    return fingerprintOf(saved, bytes).finally(() => saved.close());
  },
  exportTo(path, request, title) {
    const abort = new AbortController();
    const write = () => writeExport(path, request, title, abort.signal);
    exporting = { abort, done: following?.then(write) ?? write() };
    return exporting.done.then(
      () => true,
      (error) => (abort.signal.aborted ? false : explain(error)),
    );
  },
  assertReplaceable: (path) => assertReplaceable(path, heldTrace().readFiles).then(() => {}, explain),
  async cancelExport() {
    exporting?.abort.abort();
    await exporting?.done.catch(() => {});
  },
  clearCache: () => clearCache().catch(explain),
};

export function serveParent(parent: Channel): void {
  main = createBirpc<EngineControlEvents, EngineControl>(control, {
    ...parent,
    eventNames: ['progress', 'previewReady'],
  });
}

/** Until `signal` says that the window has gone. */
export function serveWindow(channel: Channel, signal: AbortSignal): void {
  const events: EngineEvents = {
    searchChanged: (status) => renderer.searchChanged(status),
    grew: (growth) => renderer.grew(growth),
    worked: (fraction) => renderer.worked(fraction),
    sqlProgressed: (progress) => renderer.sqlProgressed(progress),
  };
  const renderer = createBirpc<EngineEvents, EngineQueries>(answerQueries(heldTrace(), events, { live, signal }), {
    ...channel,
    eventNames: ['searchChanged', 'grew', 'worked', 'sqlProgressed'],
  });
}
