// Which captured launch each operation of a graph's replay stands for. Nothing is mapped that disagrees or is in doubt.

import { isApiCall, isDeviceOp, isKernel } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { isMatrixKind } from '../../../protocol/work.ts';
import { effectOf } from '../../dialects/registry.ts';
import { remember } from '../../import/remember.ts';
import { NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import type { Label, Trace } from '../../model/trace.ts';
import { Job } from '../../query/job.ts';
import { kernelCategoryOf } from '../../query/kernel-categories.ts';
import { deviceWorkOf } from '../../query/links.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { stepFinder } from '../devices/attribution.ts';
import { inferenceOf } from '../devices/steps.ts';
import type { CapturedGraph, CapturedLaunch } from './captured-graphs.ts';
import { graphsIn } from './captured-graphs.ts';

export const replayLabels = labelTable(({ role, name }) =>
  Number(isApiCall(role) && effectOf(name) === 'replays-graph'),
);

/** For each operation of a replay, in time order. */
type Mapping = (CapturedLaunch | undefined)[];

interface Fit {
  graph: CapturedGraph;
  mapping: Mapping;
}

export class Replays {
  /** By the labels of a replay's operations. */
  private readonly fits = new Map<string, Fit[]>();
  private readonly isReplay: Uint8Array;
  private readonly stepOf: (slice: SliceId) => SliceId;
  /** The replays that were looked at last. Those on several streams take turns. */
  private readonly recent = new Map<SliceId, Map<SliceId, CapturedLaunch | undefined>>();

  constructor(
    private readonly trace: Trace,
    readonly graphs: CapturedGraph[],
  ) {
    this.isReplay = replayLabels(trace);
    this.stepOf = stepFinder(trace);
  }

  /** Whether a call replays a graph. It may be NONE. */
  isGraph(launch: SliceId): boolean {
    return launch !== NONE && this.isReplay[this.trace.slices.label.get(launch)] === 1;
  }

  capturedLaunchOf(op: SliceId, replay: SliceId): CapturedLaunch | undefined {
    if (!this.graphs.length) return undefined;
    if (this.recent.size > 64) this.recent.clear();
    return (this.recent.get(replay) ?? remember(this.recent, replay, () => this.map(replay))).get(op);
  }

  private map(replay: SliceId) {
    const { trace } = this;
    const ops = deviceWorkOf(trace, replay).filter((op) => isDeviceOp(trace.labelOf(op).role));
    const labels = ops.map((op) => trace.labelOf(op));
    const fits = remember(this.fits, labels.map(({ id }) => id).join(), () =>
      this.graphs.flatMap((graph) => {
        const mapping = mappingOf(labels, graph);
        return mapping ? { graph, mapping } : [];
      }),
    );
    const step = this.stepOf(replay);
    const mapping = choose(fits, step === NONE ? undefined : inferenceOf(trace, step).tokens);
    return new Map(ops.map((op, at) => [op, mapping[at]]));
  }
}

/** The nth kernel of a name is the nth launch of that name, which also holds where a graph's branches run side by side. */
function mappingOf(labels: Label[], { launches }: CapturedGraph): Mapping | undefined {
  const kernels = launches.filter((launch) => launch.isKernel);
  if (labels.filter(({ role }) => isKernel(role)).length !== kernels.length) return undefined;
  const areNamed = kernels.every(({ kernel }) => kernel);
  const others = launches.filter((launch) => !launch.isKernel);
  const waiting = new Map([['copy or fill', others.length === labels.length - kernels.length ? others.reverse() : []]]);
  for (const launch of kernels.toReversed())
    remember(waiting, areNamed ? ` ${launch.kernel}` : '', () => []).push(launch);
  const mapping = labels.map(({ role, name }) =>
    waiting.get(isKernel(role) ? (areNamed ? ` ${name}` : '') : 'copy or fill')?.pop(),
  );
  const agrees = (label: Label, at: number) => {
    const launch = mapping[at];
    return !isKernel(label.role) || (launch && (areNamed || mayRun(launch, label)));
  };
  return labels.every(agrees) && (areNamed || hasItsProducts(labels, mapping)) ? mapping : undefined;
}

/** Without names, a kernel's category must not contradict its op. A kernel of a matrix product is no elementwise op's. */
function mayRun({ call }: CapturedLaunch, label: Label): boolean {
  const kind = call?.facts.model?.kind;
  return !kind || isMatrixKind(kind) || kernelCategoryOf(label) !== 'Matrix product';
}

/** Without names, each matrix product must have a kernel that can be one. */
function hasItsProducts(labels: Label[], mapping: Mapping): boolean {
  const lacking = new Set(mapping.flatMap((launch) => (launch?.call?.facts.model?.kind === 'gemm' ? launch.call : [])));
  for (const [at, label] of labels.entries()) {
    const call = mapping[at]?.call;
    if (call && ['Matrix product', 'Other kernel'].includes(kernelCategoryOf(label))) lacking.delete(call);
  }
  return !lacking.size;
}

/**
 * An engine captures a graph for each of several batch sizes, and pads a batch to the next of those. Where several graphs
 * still fit, as the layers of a model do, only the operations on whose op and shapes all of them agree are mapped.
 */
function choose(fits: Fit[], tokens = Number.NaN): Mapping {
  const padded = Math.min(
    ...fits.flatMap(({ graph }) => ((graph.tokens ?? Number.NaN) >= tokens ? (graph.tokens ?? []) : [])),
  );
  const isSized = fits.every(({ graph }) => graph.tokens !== undefined) && !Number.isNaN(tokens);
  const [first, ...others] = isSized ? fits.filter(({ graph }) => graph.tokens === padded) : fits;
  const keyOf = (launch?: CapturedLaunch) => `${launch?.op?.facts.name} ${launch?.op?.facts.shape}`;
  return (first?.mapping ?? []).map((launch, at) =>
    others.every(({ mapping }) => keyOf(mapping[at]) === keyOf(launch)) ? launch : undefined,
  );
}

const knownGraphs = new WeakMap<object, Promise<CapturedGraph[]>>();

/** The captures are read once, and only for a trace that replays a graph. */
export async function replaysOf(loaded: LoadedTrace): Promise<Replays> {
  const { trace, captures } = loaded;
  if (!captures || !replayLabels(trace).includes(1)) return new Replays(trace, []);
  const read = async () => {
    const graphs = await graphsIn(new Job(), loaded);
    for await (const capture of captures()) graphs.push(...(await graphsIn(new Job(), capture)));
    return graphs;
  };
  return new Replays(trace, await remember(knownGraphs, captures, read));
}
