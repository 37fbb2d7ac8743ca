// CPU and waiting time by function, callees included, over all threads and processes.
import type { NameId, Selection } from '../../../protocol/analysis.ts';
import type { StateName } from '../../../protocol/samples.ts';
import { STATES, stateOf, WITH_GIL } from '../../../protocol/samples.ts';
import { passesOn, placeOfFrame } from '../../dialects/frames.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import type { Label, Trace } from '../../model/trace.ts';
import type { Job } from '../../query/job.ts';
import { displayName, nameIds } from '../../query/names.ts';
import { selectedTracks, slicesIn } from '../../query/selected.ts';
import type { Question } from '../analysis.ts';
import { declareAnalysis } from '../analysis.ts';
import { nodeFinder } from '../devices/stacks.ts';
import { Group, keyOfLargest } from '../groups.ts';
import { StackTree } from '../stack-tree.ts';
import { hasSamples, leafOf, runningLabels, SampledStacks, visitSamples } from './sampled-stacks.ts';

const noTimes = () => ({ cpuNs: 0, selfCpuNs: 0, waitingNs: 0, readyNs: 0, awaitingGilNs: 0, gilNs: 0 });
type Times = ReturnType<typeof noTimes>;

/** The figures that a sample with this name adds to. */
function figuresOf(name: string): (keyof Times)[] {
  const own: Record<StateName, (keyof Times)[]> = {
    [STATES.running]: ['cpuNs'],
    [STATES.ready]: ['waitingNs', 'readyNs'],
    [STATES.asleep]: ['waitingNs'],
    [STATES.off]: ['waitingNs'],
    [STATES.awaitingGil]: ['waitingNs', 'awaitingGilNs'],
  };
  return [...own[stateOf(name)], ...(name.endsWith(WITH_GIL) ? (['gilNs'] as const) : [])];
}

async function listFunctions({ job, trace, selection, showsBoilerplate }: Question) {
  const [stacks, names] = [new SampledStacks(trace), nameIds(trace)];
  const [byStack, figures] = [new Map<number, Times>(), new Map<Label, (keyof Times)[]>()];
  await visitSamples(job, trace, selection, (sample, ns) => {
    const [times, label] = [remember(byStack, stacks.ofSample(sample), noTimes), trace.labelOf(sample)];
    for (const key of remember(figures, label, () => figuresOf(label.name))) times[key] += ns;
  });
  const functions = new Map<NameId, { times: Times; linesNs: Map<Label, number>; lastStack: number }>();
  for (const [stack, own] of byStack) {
    for (const [depth, label] of stacks.labelsOf(stack).entries()) {
      const one = remember(functions, itemAt(names, label.id), () => ({
        times: noTimes(),
        linesNs: new Map(),
        lastStack: NONE,
      }));
      // A function that calls itself counts once, at its innermost line.
      if (one.lastStack === stack) continue;
      one.lastStack = stack;
      for (const key of Object.keys(own) as (keyof Times)[]) one.times[key] += own[key];
      if (!depth) one.times.selfCpuNs += own.cpuNs;
      one.linesNs.set(label, (one.linesNs.get(label) ?? 0) + own.cpuNs + own.waitingNs);
    }
    await job.takeTurns();
  }
  const rows = [...functions].flatMap(([id, { times, linesNs }]) => {
    const label = keyOfLargest(linesNs) as Label;
    const { func: name, file, line } = placeOfFrame(label.name);
    if (!showsBoilerplate && passesOn(label.name)) return [];
    const fields = { name, ...times, file, line, binary: label.category };
    return { fields, shortName: displayName(trace, label), findGroup: () => framesNamed(trace, selection, id) };
  });
  return rows.sort(({ fields: a }, { fields: b }) => b.cpuNs - a.cpuNs || b.waitingNs - a.waitingNs);
}

export function framesNamed(trace: Trace, selection: Selection, name: NameId): Group {
  const [group, names, { label, durNs }] = [new Group(), nameIds(trace), trace.slices];
  for (const track of selectedTracks(trace, selection))
    for (const rows of track.kind === 'samples' ? slicesIn(trace, track, selection) : [])
      for (const frame of rows) if (names[label.get(frame)] === name) group.add(frame, durNs.get(frame));
  return group;
}

export const functions = declareAnalysis({
  name: 'functions',
  title: 'Functions',
  noun: 'function',
  whenEmpty: 'There are no samples of stacks here. `warpline record` takes them.',
  columns: [
    ['name', 'Function, at its busiest line', 'name'],
    ['cpuNs', 'CPU', 'duration'],
    ['selfCpuNs', 'Its own CPU', 'duration'],
    ['waitingNs', 'Waiting', 'duration'],
    ['readyNs', 'For a core', 'duration'],
    ['awaitingGilNs', 'For the GIL', 'duration'],
    ['gilNs', 'Holds the GIL', 'duration'],
    ['binary', 'In', 'path'],
    ['file', '', 'text'],
    ['line', '', 'count'],
  ],
  sortedBy: 'cpuNs',
  appliesTo: hasSamples,
  rows: listFunctions,
});

/** The stacks of the samples in which a thread runs or, with `withWaiting`, of all samples. */
export async function sampledTree(
  job: Job,
  trace: Trace,
  selection: Selection,
  withWaiting: boolean,
  showsBoilerplate = false,
): Promise<StackTree> {
  const tree = new StackTree(trace, showsBoilerplate);
  const nodeOf = nodeFinder(trace, tree);
  await visitSamples(job, trace, selection, (sample, ns) => {
    if (withWaiting || runningLabels(trace)[trace.slices.label.get(sample)])
      tree.charge(nodeOf(leafOf(trace, sample)), ns);
  });
  return tree.finish();
}
