// Device time by kernel, by op and by annotation. These are sums, so streams that overlap count in full.
import type { NameId } from '../../../protocol/analysis.ts';
import { KERNEL_CATEGORIES } from '../../../protocol/kernel-categories.ts';
import { ROLE_NAMES } from '../../../protocol/roles.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { readableName } from '../../dialects/names.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { SliceBits } from '../../model/slice-bits.ts';
import { kernelCategories, kernelCategoryOf } from '../../query/kernel-categories.ts';
import { clipName, groupName, nameIds } from '../../query/names.ts';
import { declareAnalysis, type Question } from '../analysis.ts';
import { type Columns, type Group, Groups, percentOf, type Row } from '../groups.ts';
import { findCalls } from '../work/op-calls.ts';
import { ratesOf } from '../work/rates.ts';
import { replaysOf } from '../work/replays.ts';
import { hasShapes } from '../work/work-done.ts';
import { annotationsFinder } from './attribution.ts';
import type { OpAndShape } from './causes.ts';
import { Causes } from './causes.ts';
import { visitOps, workIn } from './device-work.ts';

const NO_WORK = 'There is no device work here.';

interface Figures {
  name: string;
  count: number;
  totalNs: Nanoseconds;
  percent: number;
  meanNs: Nanoseconds;
  maxNs: Nanoseconds;
}

const FIGURES: Columns<Figures> = [
  ['count', 'Operations', 'count'],
  ['totalNs', 'Device time', 'duration'],
  ['percent', 'Share', 'percent'],
  ['meanNs', 'Mean', 'duration'],
  ['maxNs', 'Max', 'duration'],
];

function rowOf<More>(name: string, more: More, group: Group, allNs: Nanoseconds): Row<Figures & More> {
  const { count, totalNs, maxNs } = group;
  const percent = percentOf(totalNs, allNs);
  return { fields: { name, ...more, count, totalNs, percent, meanNs: Math.round(totalNs / count), maxNs }, group };
}

interface CallFigures {
  /** Missing for work that no call is known for. */
  calls?: number;
  perCallNs?: Nanoseconds;
}

/** One call of an op can launch many operations, so its mean is by the call. */
const CALL_FIGURES: Columns<Figures & CallFigures> = [
  ['calls', 'Calls', 'count'],
  ['totalNs', 'Device time', 'duration'],
  ['percent', 'Share', 'percent'],
  ['perCallNs', 'Per call', 'duration'],
  ['count', 'Operations', 'count'],
  ['meanNs', '', 'duration'],
  ['maxNs', '', 'duration'],
];

/** Counts the host slices under each key, each once. A slice always comes with the same key. */
class CallCounter<Key> {
  private readonly counts = new Map<Key, number>();
  private readonly counted = new SliceBits();

  add(key: Key, call: SliceId): void {
    if (call !== NONE && this.counted.add(call)) this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
  }

  figuresOf(key: Key, { totalNs }: Group): CallFigures {
    const calls = this.counts.get(key);
    return calls ? { calls, perCallNs: Math.round(totalNs / calls) } : {};
  }
}

const sumOf = (groups: Groups<unknown>) => [...groups.values()].reduce((sum, { totalNs }) => sum + totalNs, 0);

export const timeByKernel = declareAnalysis({
  name: 'kernels',
  title: 'Device time by kernel',
  noun: 'row',
  whenEmpty: NO_WORK,
  columns: [['name', 'Kernel', 'name'], ['role', '', 'text'], ['category', 'Category', 'text'], ...FIGURES],
  sortedBy: 'totalNs',
  rows: listKernels,
});

async function listKernels({ job, trace, selection }: Question) {
  const works = await workIn(job, trace, selection);
  const groups = new Groups<NameId>();
  const names = nameIds(trace);
  await visitOps(job, trace, works, (op, ns) => groups.of(names[trace.slices.label.get(op)] ?? 0).add(op, ns));
  const allNs = sumOf(groups);
  return groups.largestFirst.map(([name, group]) => {
    const label = itemAt(trace.labels, name);
    const category = kernelCategoryOf(label);
    const row = rowOf(label.name, { role: ROLE_NAMES[label.role], category }, group, allNs);
    return { ...row, shortName: groupName(trace, label) };
  });
}

export const timeByCategory = declareAnalysis({
  name: 'categories',
  title: 'Device time by category',
  noun: 'row',
  whenEmpty: NO_WORK,
  columns: [['name', 'Category', 'name'], ...FIGURES],
  sortedBy: 'totalNs',
  async rows({ job, trace, selection }: Question) {
    const [groups, categories] = [new Groups<number>(), kernelCategories(trace)];
    await visitOps(job, trace, await workIn(job, trace, selection), (op, ns) =>
      groups.of(categories[trace.slices.label.get(op)] ?? 0).add(op, ns),
    );
    const allNs = sumOf(groups);
    return groups.largestFirst.map(([at, group]) => rowOf(itemAt(KERNEL_CATEGORIES, at), {}, group, allNs));
  },
});

export const timeByOp = declareAnalysis({
  name: 'ops',
  title: 'Device time by op and input shapes',
  noun: 'row',
  whenEmpty: NO_WORK,
  columns: [
    ['name', 'Op', 'name'],
    ['shape', 'Input shapes', 'name'],
    ...CALL_FIGURES,
    ['tflops', 'TFLOP/s', 'rate'],
    ['gbPerS', 'GB/s', 'rate'],
  ],
  sortedBy: 'totalNs',
  rows: listOps,
});

/** A row's rates are those of the op calls whose longest operation is in the row, with all of those calls' time. */
async function listOps({ job, loaded, trace, selection }: Question) {
  const [groups, counter, replays] = [new Groups<OpAndShape>(), new CallCounter<OpAndShape>(), await replaysOf(loaded)];
  const [causes, sums] = [new Causes(loaded, replays), new Map<OpAndShape, Record<'flops' | 'bytes' | 'ns', number>>()];
  const hasWork = replays.graphs.length > 0 || (await hasShapes(job, loaded));
  for (const work of await workIn(job, trace, selection)) {
    const calls = hasWork ? await findCalls(job, loaded, work, replays) : undefined;
    let at = 0;
    await causes.visit(job, work, (op, ns, cause, host) => {
      groups.of(cause).add(op, ns);
      counter.add(cause, host);
      const call = calls?.callAt.at(at++) ?? NONE;
      const own = calls?.longest.at(call) === op && calls.workOf(call);
      if (!own) return;
      const sum = sums.get(cause) ?? remember(sums, cause, () => ({ flops: 0, bytes: 0, ns: 0 }));
      sum.flops += own.flops ?? 0;
      sum.bytes += own.bytes;
      sum.ns += itemAt(calls.deviceNs, call);
    });
  }
  const allNs = sumOf(groups);
  return groups.largestFirst.map(([cause, group]) => {
    const sum = sums.get(cause);
    const { tflops, gbPerS } = sum ? ratesOf(sum, sum.ns) : {};
    const more = { shape: cause.shape, ...counter.figuresOf(cause, group), tflops, gbPerS };
    return { ...rowOf(cause.op, more, group, allNs), shortName: clipName(readableName(cause.op)) };
  });
}

export const timeByAnnotation = declareAnalysis({
  name: 'annotations',
  title: 'Device time by annotation',
  noun: 'row',
  whenEmpty: NO_WORK,
  columns: [['name', 'Annotation', 'name'], ...CALL_FIGURES],
  sortedBy: 'totalNs',
  rows: listAnnotations,
});

/** An operation counts for each annotation around its launch, so these rows overlap. */
async function listAnnotations({ job, trace, selection }: Question) {
  const works = await workIn(job, trace, selection);
  const groups = new Groups<NameId>();
  const names = nameIds(trace);
  const annotationsOf = annotationsFinder(trace);
  const calls = new CallCounter<NameId>();
  let allNs = 0;
  await visitOps(job, trace, works, (op, ns) => {
    const around = annotationsOf(op).map((annotation) => {
      const name = names[trace.slices.label.get(annotation)] ?? 0;
      calls.add(name, annotation);
      return name;
    });
    for (const name of around.length ? new Set(around) : [NONE]) groups.of(name).add(op, ns);
    allNs += ns;
  });
  return groups.largestFirst.map(([id, group]) => {
    const name = trace.labels[id]?.name ?? '(no annotation)';
    return { ...rowOf(name, calls.figuresOf(id, group), group, allNs), shortName: clipName(readableName(name)) };
  });
}
