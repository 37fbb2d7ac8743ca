import type { TableSpec } from '../../protocol/analysis.ts';
import type { EngineQueries } from '../../protocol/engine.ts';
import { kernelTable } from '../analysis/kernels.ts';
import { memoryTable, summarizeMemory } from '../analysis/memory/memory.ts';
import { MemoryIndex } from '../analysis/memory/memory-index.ts';
import type { StackTree } from '../analysis/stack-tree.ts';
import { CallTreeWalk } from '../analysis/statistics/flame-graph.ts';
import type { Table } from '../analysis/table.ts';
import { sliceTable } from '../analysis/tables.ts';
import type { Job } from '../query/job.ts';
import type { Page } from './page.ts';

/** Keeps the result for the last input, so that sorting a table or turning a flame graph over adds nothing up again. */
class LastResult<Result> {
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

/** Tables and flame graphs, which stay in the engine. */
export function tableAnswers(page: Page) {
  const { loaded, insights } = page;
  const { trace } = loaded;
  const tables = new Map<string, LastResult<Table>>();
  const memory = new MemoryIndex(loaded);
  const callTree = new LastResult<StackTree>();
  const buildTable = async (job: Job, spec: TableSpec): Promise<Table> => {
    if (spec.kind === 'slices') return sliceTable(job, trace, spec.of, page.search?.matches);
    if (spec.kind === 'memory') return memoryTable(job, trace, memory, spec.onlyUnfreed);
    if (spec.kind === 'kernels') return kernelTable(job, loaded, spec.selection);
    return (await insights.listing(job, spec.name, spec.selection)).toTable();
  };

  return {
    openTable(spec, sort, filter = '') {
      const kind = spec.kind === 'analysis' ? `analysis ${spec.name}` : spec.kind;
      return page.latest(`table ${kind}`, async (job) => {
        const isOfMatches = spec.kind === 'slices' && spec.of === 'matches';
        const input = isOfMatches
          ? page.searchVersion
          : [spec, 'selection' in spec || spec.kind === 'slices' || trace.generation];
        const last = tables.get(kind) ?? new LastResult<Table>();
        tables.set(kind, last);
        const table = await last.for([input, loaded.alignments, loaded.hints], () => buildTable(job, spec));
        await table.arrange(job, sort, filter);
        return table.describe();
      });
    },
    tableRows: (id, from, to, names) =>
      [...tables.values()].find(({ value }) => value?.id === id)?.value?.rows(from, to, names),
    flameGraph: ({ of = 'self-time', selection, showsBoilerplate, ...look }) =>
      page.latest(`stacks ${of}`, async (job) => {
        if (of !== 'self-time') return (await insights.stacks(job, of, selection, showsBoilerplate)).view(look);
        const build = () => new CallTreeWalk(trace, { selection, showsBoilerplate }).build(job);
        return (await callTree.for([selection, showsBoilerplate, loaded.alignments], build)).view(look);
      }),

    memorySummary: () => page.latest('memory summary', (job) => summarizeMemory(job, trace, memory)),
    memoryLinks: (slice) => page.latest('memory links', (job) => memory.links(job, slice)),
  } satisfies Partial<EngineQueries>;
}
