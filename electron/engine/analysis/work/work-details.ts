import { isDeviceOp, Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import type { WorkDetails } from '../../../protocol/work.ts';
import type { CallFacts } from '../../dialects/work/models.ts';
import { typeOnDevice } from '../../dialects/work/models.ts';
import { NONE } from '../../model/columns.ts';
import type { Job } from '../../query/job.ts';
import { opOf } from '../../query/links.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { devicesOf } from '../devices/devices.ts';
import { anchorOf, classOf, factsOfCalls, modelledLabels, outermostFinder, placeOf, sourceLine } from './context.ts';
import { opsOfCall } from './op-calls.ts';
import { peakFor, peaksOf, ratesOf } from './rates.ts';
import { replaysOf } from './replays.ts';
import { HOST_MODEL, runsOnHost } from './work-done.ts';

/** For a device operation or an op. Nothing for any other slice, or if nothing is known. */
export async function workDetails(job: Job, loaded: LoadedTrace, slice: SliceId): Promise<WorkDetails | undefined> {
  const { trace } = loaded;
  const { role } = trace.labelOf(slice);
  const op = isDeviceOp(role) ? slice : NONE;
  const anchor = op !== NONE ? anchorOf(trace, op) : role === Role.FrameworkOp ? slice : NONE;
  if (anchor === NONE) return undefined;
  const replays = await replaysOf(loaded);
  const isInGraph = replays.isGraph(anchor);
  const captured = isInGraph ? replays.capturedLaunchOf(op, anchor) : undefined;
  const call = isInGraph ? NONE : outermostFinder(trace, modelledLabels(trace))(anchor);
  const host = isInGraph ? NONE : call !== NONE ? call : op === NONE ? slice : opOf(trace, op);
  const isOp = host !== NONE && trace.labelOf(host).role === Role.FrameworkOp;
  const facts = isOp
    ? (await factsOfCalls(job, loaded, Int32Array.of(host)))[0]
    : (captured?.call ?? captured?.op)?.facts;
  const place = placeOf(trace, anchor);
  const details = {
    op: facts?.name ?? '',
    opSlice: isOp ? host : undefined,
    shape: facts?.shape ?? '',
    types: facts?.types ?? '',
    modules: [
      ...place.modules.map((frame) => classOf(trace, frame)),
      ...(captured?.modules.map(({ name }) => name) ?? []),
    ],
    isBackward: captured?.isBackward ?? place.isBackward,
    source: captured?.source ?? sourceLine(trace, place),
  };
  if (!details.shape && !details.modules.length && !details.source && !captured) return undefined;
  const ops = facts?.work && opsOfCall(trace, replays, call, op);
  return { ...details, ...(facts && ops && measure(loaded, facts, ops, call)) };
}

function measure(loaded: LoadedTrace, { work, model }: CallFacts, ops: SliceId[], call: SliceId): Partial<WorkDetails> {
  const { trace } = loaded;
  const { durNs } = trace.slices;
  const [longest] = ops.toSorted((a, b) => durNs.get(b) - durNs.get(a));
  const device = devicesOf(trace).find(
    ({ streams }) => longest !== undefined && streams.includes(trace.trackOf(longest)),
  );
  const deviceNs = ops.reduce((sum, op) => sum + durNs.get(op), 0);
  const ns = device ? deviceNs : runsOnHost(trace) ? durNs.get(call) : 0;
  const kernel = longest === undefined ? undefined : trace.labelOf(longest);
  if (!work || kernel?.role === Role.Copy) return {};
  const { peaks } = peaksOf(loaded, device?.model ?? HOST_MODEL);
  const peak = peakFor(peaks, model?.kind, typeOnDevice(work.type, kernel?.name ?? ''));
  const rates = ns > 0 && Number.isFinite(ns) && ratesOf(work, ns, peak, peaks['gb/s']);
  return { flops: work.flops, bytes: work.bytes, deviceNs: device && deviceNs, ...rates };
}
