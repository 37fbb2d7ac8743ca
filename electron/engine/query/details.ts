import type { Arrow, SliceDetails } from '../../protocol/engine.ts';
import { isApiCall } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import { demangle, isMangled } from '../dialects/demangle.ts';
import { occupancyOf } from '../dialects/occupancy.ts';
import type { Input } from '../import/format.ts';
import { NONE } from '../model/columns.ts';
import type { Trace } from '../model/trace.ts';
import { describeError, TraceError } from '../model/trace-error.ts';
import { depthOf } from '../pipeline/nest.ts';
import type { LoadedTrace } from '../store/loaded-trace.ts';
import { correctedSize } from './dispatch-size.ts';
import { flowSources, flowTargets } from './flows.ts';
import { isHandoff } from './handoffs.ts';
import { kernelCategoryOf } from './kernel-categories.ts';
import { isLayered } from './layers.ts';
import {
  annotationOf,
  callsWithin,
  deviceWorkOf,
  handoffsOf,
  isDeviceWork,
  launchOf,
  opOf,
  unlaunchedWorkWithin,
} from './links.ts';
import { isStep } from './mirrors.ts';
import { argsOf } from './slice-args.ts';
import { sliceList, sliceRef } from './slice-ref.ts';
import { selfTimeOf } from './slice-self-time.ts';

/** Counting stops here, so that a click on a slice around the whole trace is answered at once. */
const MAX_CALLS = 50_000;

/** More arrows than this would hide the slices that they join. */
const MAX_ARROWS = 32;

type Link = [from: SliceId, to: SliceId];

interface Chain {
  op: SliceId;
  launch: SliceId;
  /** Between the op and the launch. */
  handoffs: SliceId[];
  launches: SliceId[];
  deviceOps: SliceId[];
  isPartial?: boolean;
  links: Link[];
}

export async function sliceDetails(loaded: LoadedTrace, slice: SliceId): Promise<SliceDetails> {
  const { trace } = loaded;
  if (!(slice >= 0 && slice < trace.slices.length)) throw new TraceError(`there is no slice ${slice}`);
  const ref = (id: SliceId) => (id === NONE ? undefined : sliceRef(trace, id));
  const list = (ids: SliceId[]) => sliceList(trace, ids);

  const chain = findChain(trace, slice);
  // PyTorch also writes each launch as a flow, which would show the same link twice.
  const chained = new Set([chain.launch, ...chain.deviceOps]);
  const isOfChain = (from: SliceId) =>
    from === chain.op || (chain.launch !== NONE && trace.slices.parent.get(from) === chain.launch);
  const flowsIn = flowSources(trace, slice).filter(
    (id) => !chained.has(id) && !(isLayered(trace, slice) && isOfChain(id)),
  );
  const flowsOut = flowTargets(trace, slice).filter((id) => !chained.has(id));
  const links = [
    ...thinned(chain.links),
    ...thinned(flowsIn).map((from) => [from, slice] as const),
    ...thinned(flowsOut).map((to) => [slice, to] as const),
  ];
  const { name, category } = trace.labelOf(slice);
  return {
    slice: sliceRef(trace, slice),
    fullName: name,
    demangledName: isMangled(name) ? demangle(name) : undefined,
    category,
    kernelCategory: kernelCategoryOf(trace.labelOf(slice)),
    isStep: isStep(trace, slice),
    selfNs: selfTimeOf(trace, slice),
    depth: depthOf(trace, slice),
    parent: ref(trace.slices.parent.get(slice)),
    op: ref(chain.op),
    annotation: ref(annotationOf(trace, slice)),
    launch: ref(chain.launch),
    handoffs: chain.handoffs.length ? list(chain.handoffs) : undefined,
    launches: { ...list(chain.launches), isPartial: chain.isPartial },
    deviceOps: { ...list(chain.deviceOps), isPartial: chain.isPartial },
    flowsIn: list(flowsIn),
    flowsOut: list(flowsOut),
    arrows: links
      .filter(([from, to]) => from !== NONE && to !== NONE)
      .map(([from, to]): Arrow => ({ from: sliceRef(trace, from), to: sliceRef(trace, to) })),
    ...(await readDetails(loaded, slice)),
  };
}

function thinned<Item>(items: Item[]): Item[] {
  const stride = Math.ceil(items.length / MAX_ARROWS);
  return items.filter((_, index) => index % stride === 0);
}

function findChain(trace: Trace, slice: SliceId): Chain {
  const chain: Chain = { op: NONE, launch: NONE, handoffs: [], launches: [], deviceOps: [], links: [] };
  const { role } = trace.labelOf(slice);
  if (isDeviceWork(role)) {
    chain.op = opOf(trace, slice);
    chain.launch = launchOf(trace, slice);
    if (chain.launch !== NONE) chain.handoffs = handoffsOf(trace, chain.launch);
    chain.links =
      chain.launch === NONE ? [[chain.op, slice]] : hops([chain.op, ...chain.handoffs, chain.launch, slice]);
    return chain;
  }

  const launchLinks: Link[] = [];
  const follow = (call: SliceId) => {
    const launched = deviceWorkOf(trace, call);
    if (launched.length && call !== slice) chain.launches.push(call);
    for (const work of launched) {
      launchLinks.push([call, work]);
      chain.deviceOps.push(work);
    }
  };
  if (isApiCall(role)) {
    chain.op = opOf(trace, slice);
    chain.handoffs = handoffsOf(trace, slice);
    chain.links = hops([chain.op, ...chain.handoffs, slice]);
    follow(slice);
  } else if (isHandoff(trace, slice)) {
    chain.op = opOf(trace, slice);
    // The hop between the two is a flow, and is drawn as one.
    chain.links.push([chain.op, handoffsOf(trace, slice)[0] ?? slice]);
  }
  let calls = 0;
  for (const call of callsWithin(trace, slice)) {
    chain.isPartial = ++calls > MAX_CALLS;
    if (chain.isPartial) break;
    follow(call);
  }
  const hasCalls = calls > 0 || isApiCall(role);
  for (const found of hasCalls || !isLayered(trace, slice) ? [] : unlaunchedWorkWithin(trace, slice)) {
    chain.isPartial = ++calls > MAX_CALLS;
    if (chain.isPartial) break;
    chain.deviceOps.push(...found);
    launchLinks.push(...found.map((work): Link => [slice, work]));
  }
  if (chain.launches.length + launchLinks.length <= MAX_ARROWS)
    chain.links.push(...linksTo(trace, slice, chain.launches));
  chain.links = chain.links.concat(launchLinks);
  return chain;
}

const hops = (path: SliceId[]): Link[] => path.slice(1).map((to, index) => [path[index] ?? NONE, to]);

/** From a host slice to its launches, through the host queue where there is one. Launches can share those hops. */
function linksTo(trace: Trace, slice: SliceId, launches: SliceId[]): Link[] {
  const links = launches.flatMap((call) => {
    const handoffs = isApiCall(trace.labelOf(slice).role) ? [] : handoffsOf(trace, call);
    return hops(handoffs.includes(slice) ? [...handoffs.slice(1), call] : [slice, ...handoffs, call]);
  });
  return [...new Map(links.map((link) => [link.join(), link])).values()];
}

async function readDetails(
  loaded: LoadedTrace,
  slice: SliceId,
): Promise<Pick<SliceDetails, 'args' | 'argsError' | 'occupancy' | 'gridBlocks' | 'code'>> {
  try {
    const args = await argsOf(loaded, slice);
    const partsIn = ({ code }: Input) => code?.partsOf(Number(args.get('code')));
    const source = loaded.trace.sourceOf(slice);
    const hasCode = args.has('code') && loaded.inputs[source.id]?.format.holdsCode;
    const code = hasCode ? await loaded.withOriginal(source, partsIn) : undefined;
    if (code) args.delete('code');
    return {
      args: Array.from(args, ([key, value]) => ({ key, value })),
      occupancy: occupancyOf(args),
      gridBlocks: correctedSize(loaded.trace, slice, args)?.blocks,
      code,
    };
  } catch (error) {
    return { args: [], argsError: describeError(error) };
  }
}
