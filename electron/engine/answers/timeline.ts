import type { EngineQueries, Overview } from '../../protocol/engine.ts';
import type { TrackId } from '../../protocol/units.ts';
import { ComputedTracks, isComputed } from '../analysis/computed-tracks.ts';
import { stepCandidates } from '../analysis/devices/choose-steps.ts';
import { ANALYSES, describeAnalysis } from '../analysis/registry.ts';
import { replayLabels } from '../analysis/work/replays.ts';
import { TraceError } from '../model/trace-error.ts';
import { counterFigures, sampleAt } from '../query/counters.ts';
import { Job } from '../query/job.ts';
import { kernelCategories } from '../query/kernel-categories.ts';
import { layOutTracks } from '../query/layout.ts';
import { importedMarkers } from '../query/markers.ts';
import { buildMinimap } from '../query/minimap.ts';
import { boundsOfSource, wholeOf } from '../query/outline.ts';
import { probe } from '../query/probe.ts';
import { describeSources, summarizeView } from '../query/summary.ts';
import { buildTile } from '../query/tiles.ts';
import { resolveRange } from '../query/time-view.ts';
import type { Page } from './page.ts';

function overviewOf({ loaded: { trace }, part }: Page, computed: ComputedTracks): Overview {
  const { totals, problems } = summarizeView(trace, part);
  const bounds = wholeOf(trace);
  const { isLive, programExit, skipped, originNs } = trace;
  const zeroNs = String((trace.sourcesInOrder[0]?.clockOffsetNs ?? 0n) - originNs);
  const sources = describeSources(trace);
  return {
    totals,
    problems,
    bounds,
    part,
    originNs: String(originNs),
    zeroNs,
    groups: computed.addTo(layOutTracks(trace)),
    sources,
    sourceStarts: new Map(
      (sources.length > 1 ? trace.sourcesInOrder : []).map((source) => [
        source.name,
        boundsOfSource(trace, source)?.startNs ?? 0,
      ]),
    ),
    skipped,
    markers: importedMarkers(trace),
    analyses: ANALYSES.map((analysis) => describeAnalysis(analysis, trace)),
    stepCandidates: stepCandidates(trace),
    hasGraphs: replayLabels(trace).includes(1),
    isLive,
    programExit,
  };
}

/** What is drawn. The page is told whenever that changes, until `signal` says that the page has gone. */
export function timelineAnswers(page: Page, signal?: AbortSignal) {
  const { loaded, events, live } = page;
  const { trace } = loaded;
  const computed = new ComputedTracks(loaded);
  const overview = () => overviewOf(page, computed);
  const counter = (id: TrackId) => {
    const track = isComputed(id) ? computed.counter(id) : trace.track(id);
    if (track.kind !== 'counter') throw new TraceError(`track ${id} is no counter`);
    return track;
  };

  const onMoved = async () => {
    page.insights.forget();
    await computed.renew(new Job());
    await page.search?.move();
    const always = { startNs: Number.NEGATIVE_INFINITY, endNs: Number.POSITIVE_INFINITY };
    events.grew({ overview: overview(), dirty: new Map(trace.tracks.map(({ id }) => [id, always])) });
  };
  loaded.onMoved.add(onMoved);
  signal?.addEventListener('abort', () => loaded.onMoved.delete(onMoved));

  let lastOverview = '';
  if (live) {
    live.onBatch = async ({ dirty }) => {
      const grown = overview();
      const json = dirty.size ? '' : JSON.stringify(grown);
      if (json && json === lastOverview) return;
      lastOverview = json;
      await page.search?.catchUp();
      events.grew({ overview: grown, dirty });
    };
  }

  return {
    overview,
    tile: (key) => (isComputed(key.track) ? computed.tile(key) : buildTile(trace, key, page.search)),
    minimap: () => buildMinimap(trace),
    probe: (track, lane, timeNs, slackNs) =>
      isComputed(track) ? computed.probe(track, timeNs, slackNs) : probe(trace, track, lane, timeNs, slackNs),
    sample: (track, position) => sampleAt(counter(track), position),
    counterFigures: (track, range) => page.latest('counter', (job) => counterFigures(job, counter(track), range)),
    kernelCategories: () => [...new Set(kernelCategories(trace))].filter(Boolean).sort((a, b) => a - b),
    limitTo(range) {
      page.part = range && resolveRange(trace, range);
      events.grew({ overview: overview(), dirty: new Map() });
    },
    showMemoryTracks: () =>
      page.latest('memory tracks', async (job) => {
        if (await computed.showMemory(job)) events.grew({ overview: overview(), dirty: new Map() });
      }),
    showLaunchCounters: (areShown) =>
      page.latest('counters', async (job) => {
        const count = await computed.showCounters(job, areShown);
        events.grew({ overview: overview(), dirty: new Map() });
        return count;
      }),
  } satisfies Partial<EngineQueries>;
}
