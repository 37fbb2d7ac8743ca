import type { Arrow, SliceDetails } from '../../protocol/engine.ts';
import { isApiCall } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import type { LoadedTrace } from '../loaded-trace.ts';
import { NONE } from '../model/columns.ts';
import type { Trace } from '../model/trace.ts';
import { describeError, TraceError } from '../model/trace-error.ts';
import { depthOf, selfTimeOf } from '../pipeline/nest.ts';
import { flowSources, flowTargets } from './flows.ts';
import { annotationOf, callsWithin, deviceWorkOf, isDeviceWork, launchOf, opOf } from './links.ts';
import { occupancyOf } from './occupancy.ts';
import { argsOf } from './slice-args.ts';
import { sliceList, sliceRef } from './slice-ref.ts';

/** Counting stops here, so that a click on a slice around the whole trace is answered at once. */
const MAX_CALLS = 50_000;

/** More arrows than this would hide the slices that they join. */
const MAX_ARROWS = 32;

interface Chain {
  op: SliceId;
  launch: SliceId;
  launches: SliceId[];
  deviceOps: SliceId[];
  isPartial?: boolean;
  links: [from: SliceId, to: SliceId][];
}

export async function sliceDetails(loaded: LoadedTrace, slice: SliceId): Promise<SliceDetails> {
  const { trace } = loaded;
  if (!(slice >= 0 && slice < trace.slices.length)) throw new TraceError(`there is no slice ${slice}`);
  const ref = (id: SliceId) => (id === NONE ? undefined : sliceRef(trace, id));
  const list = (ids: SliceId[]) => sliceList(trace, ids);

  const chain = findChain(trace, slice);
  // PyTorch also writes each launch as a flow, which would show the same link twice.
  const chained = new Set([chain.launch, ...chain.deviceOps]);
  const flowsIn = flowSources(trace, slice).filter((id) => !chained.has(id));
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
    category,
    selfNs: selfTimeOf(trace, slice),
    depth: depthOf(trace, slice),
    parent: ref(trace.slices.parent.get(slice)),
    op: ref(chain.op),
    annotation: ref(annotationOf(trace, slice)),
    launch: ref(chain.launch),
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
  const chain: Chain = { op: NONE, launch: NONE, launches: [], deviceOps: [], links: [] };
  const { role } = trace.labelOf(slice);
  if (isDeviceWork(role)) {
    chain.op = opOf(trace, slice);
    chain.launch = launchOf(trace, slice);
    if (chain.launch === NONE) chain.links.push([chain.op, slice]);
    else chain.links.push([chain.op, chain.launch], [chain.launch, slice]);
    return chain;
  }

  const launchLinks: Chain['links'] = [];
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
    chain.links.push([chain.op, slice]);
    follow(slice);
  }
  let calls = 0;
  for (const call of callsWithin(trace, slice)) {
    chain.isPartial = ++calls > MAX_CALLS;
    if (chain.isPartial) break;
    follow(call);
  }
  if (chain.launches.length + launchLinks.length <= MAX_ARROWS)
    chain.links.push(...chain.launches.map((call): [SliceId, SliceId] => [slice, call]));
  chain.links = chain.links.concat(launchLinks);
  return chain;
}

async function readDetails(
  loaded: LoadedTrace,
  slice: SliceId,
): Promise<Pick<SliceDetails, 'args' | 'argsError' | 'occupancy' | 'code'>> {
  try {
    const args = await argsOf(loaded, slice);
    const code = loaded.inputOf(slice).code?.partsOf(Number(args.get('code')));
    if (code) args.delete('code');
    return {
      args: Array.from(args, ([key, value]) => ({ key, value })),
      occupancy: occupancyOf(args),
      code,
    };
  } catch (error) {
    return { args: [], argsError: describeError(error) };
  }
}
