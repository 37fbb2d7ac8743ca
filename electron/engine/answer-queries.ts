import type { TableSpec } from '../protocol/analysis.ts';
import type { EngineEvents, EngineQueries, Overview } from '../protocol/engine.ts';
import { CallTree } from './analysis/flame-graph.ts';
import { kernelTable } from './analysis/kernels.ts';
import { memoryTable, summarizeMemory } from './analysis/memory.ts';
import { MemoryIndex } from './analysis/memory-index.ts';
import { Namesakes } from './analysis/namesakes.ts';
import type { Table } from './analysis/table.ts';
import { sliceTable, statisticsTable } from './analysis/tables.ts';
import type { LiveTrace } from './live-trace.ts';
import type { LoadedTrace } from './loaded-trace.ts';
import { TraceError } from './model/trace-error.ts';
import { arrowsIn } from './query/arrows.ts';
import { sliceDetails } from './query/details.ts';
import { type Job, LatestJob } from './query/job.ts';
import { layOutTracks } from './query/layout.ts';
import { buildMinimap } from './query/minimap.ts';
import { probe } from './query/probe.ts';
import { familyMember } from './query/relatives.ts';
import { Search } from './query/search/search.ts';
import { argsOf } from './query/slice-args.ts';
import { describeSources, summarize } from './query/summary.ts';
import { buildTile } from './query/tiles.ts';

/** Keeps the result for the last input, so that sorting a table or turning a flame graph over adds nothing up again. */
class LastResult<Result> extends LatestJob {
  value: Result | undefined;
  private input = '';

  async for(input: unknown, compute: () => Promise<Result>): Promise<Result> {
    const json = JSON.stringify(input);
    if (this.value === undefined || json !== this.input) {
      this.value = await compute();
      this.input = json;
    }
    return this.value;
  }
}

/** The engine's side of one window's connection. */
export function answerQueries(loaded: LoadedTrace, events: EngineEvents, live?: LiveTrace): EngineQueries {
  const { trace } = loaded;
  const namesakes = new Namesakes(trace);
  const tables: Record<TableSpec['kind'], LastResult<Table>> = {
    statistics: new LastResult(live),
    slices: new LastResult(live),
    kernels: new LastResult(live),
    memory: new LastResult(live),
  };
  const memory = new MemoryIndex(loaded);
  const [memorySummary, memoryLinks] = [new LatestJob(live), new LatestJob(live)];
  const callTree = new LastResult<CallTree>(live);
  const stepping = new LatestJob(live);
  const histogram = new LatestJob(live);
  let search: Search | undefined;
  let searchReports = 0;

  let lastOverview = '';

  const buildTable = (job: Job, spec: TableSpec): Promise<Table> => {
    if (spec.kind === 'slices') return sliceTable(job, trace, spec.of, search?.matches);
    if (spec.kind === 'memory') return memoryTable(job, trace, memory, spec.onlyUnfreed);
    return spec.kind === 'kernels'
      ? kernelTable(job, loaded, spec.selection)
      : statisticsTable(job, trace, spec.selection);
  };

  const overview = (): Overview => {
    const { totals, problems, bounds = { startNs: 0, endNs: 0 } } = summarize(trace);
    const { isLive, programExit, skipped, originNs } = trace;
    const zeroNs = String((trace.sourcesInOrder[0]?.clockOffsetNs ?? 0n) - originNs);
    const sources = describeSources(trace);
    return {
      totals,
      problems,
      bounds,
      originNs: String(originNs),
      zeroNs,
      groups: layOutTracks(trace),
      sources,
      skipped,
      isLive,
      programExit,
    };
  };
  const still = <Result>(work: () => Promise<Result>) => live?.holdStill(work) ?? work();
  loaded.onMoved = async () => {
    for (const result of [callTree, ...Object.values(tables)]) result.value = undefined;
    await search?.move();
    const always = { startNs: Number.NEGATIVE_INFINITY, endNs: Number.POSITIVE_INFINITY };
    events.grew({ overview: overview(), dirty: new Map(trace.tracks.map(({ id }) => [id, always])) });
  };
  if (live) {
    live.onBatch = async ({ dirty }) => {
      const grown = overview();
      const json = dirty.size ? '' : JSON.stringify(grown);
      if (json && json === lastOverview) return;
      lastOverview = json;
      await search?.catchUp();
      events.grew({ overview: grown, dirty });
    };
  }

  return {
    overview,
    tile: (key) => buildTile(trace, key, search),
    minimap: () => buildMinimap(trace),
    probe: (track, lane, timeNs, slackNs) => probe(trace, track, lane, timeNs, slackNs),
    details: (slice) => still(() => sliceDetails(loaded, slice)),
    arrows: (selection) => arrowsIn(trace, selection),
    histogram: (slice) => histogram.run((job) => namesakes.histogram(job, slice)),
    async relative(slice, relation) {
      if (relation !== 'next-namesake' && relation !== 'previous-namesake') return familyMember(trace, slice, relation);
      const startNs = trace.slices.timeNs.get(slice) || 0;
      const direction = relation === 'next-namesake' ? 1 : -1;
      return stepping.run(
        async (job) => (await (await namesakes.of(job, slice)).step(job, startNs, slice, direction))?.slice,
      );
    },

    async search(query) {
      search?.abandon();
      searchReports++;
      search =
        query &&
        new Search(loaded, query, (status) => {
          searchReports++;
          events.searchChanged(status);
        });
      const started = search;
      if (started) await still(() => started.run());
    },
    stopSearch: () => search?.stop(),
    stepMatch: (from, direction) =>
      stepping.run(async (job) => {
        await search?.named;
        return 'slice' in from
          ? search?.matches.step(job, trace.slices.timeNs.get(from.slice) || 0, from.slice, direction)
          : search?.matches.step(job, from.timeNs, -direction * Number.MAX_VALUE, direction);
      }),

    openTable: (spec, sort, filter = '') =>
      tables[spec.kind].run(async (job) => {
        const input =
          spec.kind === 'slices' && spec.of === 'matches'
            ? searchReports
            : [spec, spec.kind === 'memory' && trace.generation];
        const table = await tables[spec.kind].for(input, () => buildTable(job, spec));
        await table.arrange(job, sort, filter);
        return table.describe();
      }),
    tableRows: (id, from, to, names) =>
      Object.values(tables)
        .find(({ value }) => value?.id === id)
        ?.value?.rows(from, to, names),
    flameGraph: (request) =>
      callTree.run(async (job) => {
        const tree = await callTree.for(request.selection, () => new CallTree(trace, request.selection).build(job));
        return tree.view(request);
      }),

    memorySummary: () => memorySummary.run((job) => summarizeMemory(job, trace, memory)),
    memoryLinks: (slice) => memoryLinks.run((job) => memory.links(job, slice)),
    async kernelCode(slice, part) {
      const { code } = loaded.inputOf(slice);
      if (!code) throw new TraceError('only a recording holds code');
      return code.read(Number((await argsOf(loaded, slice)).get('code')), part);
    },
  };
}
