import type { DeviceId } from '../../../protocol/insights.ts';
import { isDeviceOp, Role } from '../../../protocol/roles.ts';
import type { SliceId } from '../../../protocol/units.ts';
import { collectiveKind, issuesCommunication, passesOn } from '../../dialects/communication.ts';
import { lastingName } from '../../dialects/names.ts';
import { collectiveFacts, messageOf } from '../../dialects/registry.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { derived } from '../../model/derived.ts';
import { RowList } from '../../model/row-list.ts';
import type { Source } from '../../model/source.ts';
import type { Label, Trace } from '../../model/trace.ts';
import type { Process, Thread } from '../../model/tracks.ts';
import type { Job } from '../../query/job.ts';
import { groupNameOf } from '../../query/layout.ts';
import { opOf } from '../../query/links.ts';
import { inRank, rankOf } from '../../query/ranks.ts';
import { visitArgs } from '../../query/slice-args.ts';
import type { LoadedTrace } from '../../store/loaded-trace.ts';
import { deviceAt, devicesOf, placeInSource } from '../devices/devices.ts';
import { hostCollectivesOf } from '../host/host-collectives.ts';
import { sourceSummary } from '../source-summary.ts';
import { driftAt } from './clock-drift.ts';
import type { Collective } from './collectives.ts';
import { type PackedCollectives, pack, unpack } from './packed-collectives.ts';

/** What takes part in collectives, and counts as a rank: a device, or a process that runs them on the host. */
export interface Party {
  name: string;
  process: Process;
  /** The finished ones, in time order. */
  collectives: Collective[];
}

/** A source's collectives, for each device that has any or, if none has, for each process. */
export const collectivesOf = sourceSummary(
  () => 'collectives',
  async (job, loaded, source) => {
    const { trace } = loaded;
    const { slices } = trace;
    const isCommunication = Uint8Array.from(trace.labels, ({ role }) => Number(role === Role.Communication));
    const found: { device?: number; collectives: PackedCollectives }[] = [];
    for (const device of isCommunication.includes(1) ? devicesOf(trace) : []) {
      if (device.process.source !== source) continue;
      const own = new RowList();
      for (const { order } of device.streams)
        await job.forEach(order.sorted.view(), (op) => {
          if (isCommunication[slices.label.get(op)] && Number.isFinite(slices.endNs(op))) own.push(op);
        });
      if (own.length)
        found.push({ device: placeInSource(device), collectives: await describe(job, loaded, own.view()) });
    }
    for (const [process, own] of found.length ? [] : hostCollectivesOf(trace))
      if (process.source === source) found.push({ collectives: await describe(job, loaded, Int32Array.from(own)) });
    return found;
  },
);

/** In time order, and in their source's own terms. */
async function describe(job: Job, loaded: LoadedTrace, collectives: Int32Array): Promise<PackedCollectives> {
  const { trace } = loaded;
  const { slices } = trace;
  const source = trace.sourceOf(collectives[0] ?? 0);
  const firstSlice = trace.rowsOf(source, 'slices').from;
  const kinds = new Map<Label, string>();
  const found: Collective[] = [];
  await visitArgs(job, loaded, collectives, (args, index) => {
    const slice = collectives[index] ?? 0;
    const label = trace.labelOf(slice);
    const startNs = slices.timeNs.get(slice) - source.shiftNs;
    found.push({
      slice: slice - firstSlice,
      kind: remember(kinds, label, () => collectiveKind(lastingName(label.name))),
      row: (trace.trackOf(slice).owner as Thread).tid,
      startNs,
      endNs: startNs + slices.durNs.get(slice),
      ...collectiveFacts(label.name, args),
      message: messageOf(label.name, args),
    });
  });
  await settleMessages(job, loaded, found, firstSlice);
  for (const one of found)
    if (one.kind === 'send and receive' && one.group !== undefined) one.isPassedOn = passesOn(one.message?.call ?? '');
  found.sort((a, b) => a.startNs - b.startNs || a.slice - b.slice);
  // One call can run several kernels, which all carry its number.
  const uses = new Map<string, number>();
  for (const one of found) {
    if (one.key === undefined) continue;
    const use = uses.get(one.key) ?? 0;
    uses.set(one.key, use + 1);
    if (use) one.key += ` #${use}`;
  }
  return pack(found);
}

/**
 * Older versions give the size only in the args of the op. Where one op runs several kernels, each has the whole size,
 * and none of them has a bandwidth of its own.
 */
async function settleMessages(job: Job, loaded: LoadedTrace, found: Collective[], firstSlice: SliceId): Promise<void> {
  const { trace } = loaded;
  const byOp = new Map<SliceId, Collective[]>();
  for (const one of found) {
    const slice = firstSlice + one.slice;
    const op = isDeviceOp(trace.labelOf(slice).role) ? opOf(trace, slice) : NONE;
    if (op !== NONE && issuesCommunication(trace.labelOf(op).name)) remember(byOp, op, () => []).push(one);
  }
  for (const parts of byOp.values()) if (parts.length > 1) for (const part of parts) part.message = undefined;
  const ops = Int32Array.from(byOp.keys()).filter((op) => byOp.get(op)?.length === 1 && !byOp.get(op)?.[0]?.message);
  await visitArgs(job, loaded, ops, (args, at) => {
    for (const one of byOp.get(ops[at] ?? 0) ?? []) one.message = messageOf('', args);
  });
}

const known = derived((): { parties?: Party[] } => ({}));

/**
 * The devices that communicate or, if none does, the processes. Beside devices, collectives on the host only steer the
 * job, and a rank that waits in one for its next order is not held up by a straggler.
 */
export async function partiesOf(job: Job, loaded: LoadedTrace): Promise<Party[]> {
  const kept = known(loaded.trace);
  const parties = kept.parties ?? (await findParties(job, loaded));
  kept.parties ??= parties;
  return kept.parties;
}

async function findParties(job: Job, loaded: LoadedTrace): Promise<Party[]> {
  const { trace } = loaded;
  const [devices, hosts]: [(Party & { id: DeviceId })[], Party[]] = [[], []];
  for (const source of trace.sources) {
    const firstSlice = trace.rowsOf(source, 'slices').from;
    for (const own of await collectivesOf(job, loaded, source)) {
      const collectives = unpack(own.collectives);
      for (const one of collectives) {
        const byNs = source.shiftNs + driftAt(one.endNs, source.alignment.drift);
        one.slice += firstSlice;
        one.startNs += byNs;
        one.endNs += byNs;
      }
      if (own.device === undefined) hosts.push(hostParty(trace, collectives));
      else devices.push({ ...deviceAt(trace, source, own.device), collectives });
    }
    await job.takeTurns();
  }
  const placeOf = ({ process }: Party) => rankOf(trace, process)?.index ?? 0;
  return devices.length ? devices.sort((a, b) => a.id - b.id) : hosts.sort((a, b) => placeOf(a) - placeOf(b));
}

function hostParty(trace: Trace, collectives: Collective[]): Party {
  const track = trace.trackOf(itemAt(collectives, 0).slice);
  const { process } = track;
  const name = groupNameOf(trace, track);
  return {
    name: inRank(trace, process, process.name ? `${name} (pid ${process.ownPid})` : name),
    process,
    collectives,
  };
}

/** Each source's collectives, in time order and in the source's own terms. */
export async function collectivesBySource(job: Job, loaded: LoadedTrace): Promise<Map<Source, Collective[]>> {
  const all = [];
  for (const source of loaded.trace.sources) all.push({ source, parts: await collectivesOf(job, loaded, source) });
  const hasDevices = all.some(({ parts }) => parts.some(({ device }) => device !== undefined));
  return new Map(
    all.map(({ source, parts }) => [
      source,
      parts
        .flatMap(({ device, collectives }) => (hasDevices && device === undefined ? [] : unpack(collectives)))
        .sort((a, b) => a.startNs - b.startNs),
    ]),
  );
}

export const mayHaveRanks = (trace: Trace): boolean => devicesOf(trace).length > 1 || hostCollectivesOf(trace).size > 1;
