import type { MemoryLinks } from '../../protocol/engine.ts';
import { isDeviceOp, Role } from '../../protocol/roles.ts';
import type { SliceId } from '../../protocol/units.ts';
import type { LoadedTrace } from '../loaded-trace.ts';
import { itemAt } from '../model/columns.ts';
import { RowList } from '../model/row-list.ts';
import { UNFINISHED } from '../model/tables.ts';
import type { Trace } from '../model/trace.ts';
import { holdsMemory, MEMORY_EVENT_CATEGORY } from '../model/tracks.ts';
import type { Job } from '../query/job.ts';
import { displayName } from '../query/names.ts';
import { argsOf, numbersIn, visitArgs } from '../query/slice-args.ts';
import { sliceList } from '../query/slice-ref.ts';

export interface MemoryObject {
  slice: SliceId;
  /** 0 in the recordings that give none. */
  id: number;
  /** The id of the object that it is a view of, or 0. */
  partOf: number;
  bytes: number;
  source: string;
  isFreed: boolean;
}

export const nameOf = (trace: Trace, { slice, id, partOf }: MemoryObject) =>
  `${displayName(trace, trace.labelOf(slice))}${id ? ` ${id}` : ''}${partOf ? `, part of ${partOf}` : ''}`;

/** A trace's memory objects, and the slices that name them. Only what is new since the last question is read. */
export class MemoryIndex {
  private readonly objects = new Map<SliceId, MemoryObject>();
  private readonly byId = new Map<number, MemoryObject>();
  private readonly mentions = new Map<number, Set<SliceId>>();
  /** Those that had not ended when they were read. */
  private unsettled: SliceId[] = [];
  private readonly read = { objects: 0, mentions: 0 };

  constructor(private readonly loaded: LoadedTrace) {}

  async list(job: Job): Promise<MemoryObject[]> {
    const { trace } = this.loaded;
    const end = trace.slices.length;
    const fresh = await this.slicesWhere(job, this.read.objects, (slice) => holdsMemory(trace.trackOf(slice)));
    const slices = Int32Array.from([...this.unsettled, ...fresh]);
    await visitArgs(job, this.loaded, slices, (args, index) => {
      const figure = (key: string) => numbersIn(args.get(key))[0] ?? 0;
      const slice = slices[index] ?? 0;
      // A running program's file can be ahead of the trace.
      const isFreed = trace.slices.durNs.get(slice) !== UNFINISHED && args.get('released') !== 'no';
      const object = {
        slice,
        id: figure('memory id'),
        partOf: figure('part of'),
        bytes: figure('bytes'),
        source: args.get('source') ?? '',
        isFreed,
      };
      this.objects.set(slice, object);
      if (object.id) this.byId.set(object.id, object);
    });
    this.unsettled = [...slices.filter((slice) => trace.slices.durNs.get(slice) === UNFINISHED)];
    this.read.objects = end;
    return [...this.objects.values()];
  }

  /** Brings `usersOf` up to date. `list` comes first. */
  async readMentions(job: Job): Promise<void> {
    const { trace } = this.loaded;
    const end = trace.slices.length;
    const slices = await this.slicesWhere(job, this.read.mentions, (slice) => {
      const { role, category } = trace.labelOf(slice);
      return isDeviceOp(role) || role === Role.FrameworkOp || category === MEMORY_EVENT_CATEGORY;
    });
    await visitArgs(job, this.loaded, slices, (args, index) => {
      for (const id of numbersIn(args.get('memory objects'))) {
        for (const owner of new Set([id, this.byId.get(id)?.partOf || id]))
          this.mentions.set(owner, (this.mentions.get(owner) ?? new Set<SliceId>()).add(slices[index] ?? 0));
      }
    });
    this.read.mentions = end;
  }

  /** Device work on it or on its parts. Where none is recorded, the command groups that asked for it. */
  usersOf(object: MemoryObject): SliceId[] {
    const work = this.mentionsOf(object, isDeviceOp);
    return work.length ? work : this.mentionsOf(object, (role) => role === Role.FrameworkOp);
  }

  async links(job: Job, slice: SliceId): Promise<MemoryLinks> {
    const { trace } = this.loaded;
    await this.list(job);
    const object = this.objects.get(slice);
    if (object) await this.readMentions(job);
    const ids = object ? [object.partOf] : numbersIn((await argsOf(this.loaded, slice)).get('memory objects'));
    const objects = ids.flatMap((id) => this.byId.get(id) ?? []);
    const named = sliceList(
      trace,
      objects.map((one) => one.slice),
    );
    for (const [index, ref] of named.slices.entries()) ref.name = nameOf(trace, itemAt(objects, index));
    const history = sliceList(trace, object ? this.mentionsOf(object, (role) => role === Role.Instant) : []);
    await visitArgs(
      job,
      this.loaded,
      Int32Array.from(history.slices, ({ id }) => id),
      (args, index) => {
        const ref = itemAt(history.slices, index);
        ref.name = [ref.name, args.get('mode'), args.get('source')?.replace(/.*\//, '')].filter(Boolean).join(', ');
      },
    );
    return { objects: named, users: sliceList(trace, object ? this.usersOf(object) : []), history };
  }

  private mentionsOf({ id }: MemoryObject, hasRole: (role: Role) => boolean): SliceId[] {
    const { trace } = this.loaded;
    return [...(this.mentions.get(id) ?? [])]
      .filter((slice) => hasRole(trace.labelOf(slice).role))
      .sort((a, b) => trace.slices.timeNs.get(a) - trace.slices.timeNs.get(b));
  }

  private async slicesWhere(job: Job, first: SliceId, isWanted: (slice: SliceId) => boolean): Promise<Int32Array> {
    const list = new RowList();
    await job.inSlabs(this.loaded.trace.slices.length - first, (from, to) => {
      for (let slice = first + from; slice < first + to; slice++) if (isWanted(slice)) list.push(slice);
    });
    return list.view();
  }
}
