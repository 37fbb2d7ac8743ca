import { isDeviceOp } from '../../../protocol/roles.ts';
import { STEP_CATEGORY } from '../../dialects/marked-steps.ts';
import { deviceCategory, deviceOfPlane, hostCategory, opTypeOf } from '../../dialects/xla.ts';
import { NONE } from '../../model/columns.ts';
import { ArgSetId, type LinkId, UNFINISHED } from '../../model/tables.ts';
import type { Label } from '../../model/trace.ts';
import type { Process, Thread } from '../../model/tracks.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { ArgValue } from '../args-reader.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';
import { POSITIONS_PER_BYTE } from '../split-positions.ts';
import type { Wire } from '../wire.ts';
import { type FieldVisitor, textUntil } from './fields.ts';
import { type Plane, readEvent } from './planes.ts';

/** By correlation id, the op that a launch is for. A graph's launch is for many, and has its module's name. */
export type HloOps = Map<LinkId, Label>;

const NEEDED_STATS = ['correlation_id', 'hlo_op', 'hlo_module', 'step_num'] as const;

/** After a longer gap, a module is drawn anew. */
const MAX_GAP_IN_MODULE_NS = 1_000_000;

type Needed = Partial<Record<(typeof NEEDED_STATS)[number], ArgValue>>;

/** Takes the fields of one XLine. Its id, name and time come before its events. */
export class LineWriter implements FieldVisitor {
  private id = '0';
  private name = '';
  private startNs = 0n;
  private place: { thread: Thread; zeroNs: number } | undefined;
  private readonly deviceType: string | undefined;
  private readonly wanted: Map<number, keyof Needed>;
  private readonly labels = new Map<number, Label>();
  private readonly writer: ActivityWriter;
  /** The latest kernels, while they are of one HLO module. */
  private module: { name: string; startNs: number; endNs: number; position: number } | undefined;

  constructor(
    private readonly builder: TraceBuilder,
    private readonly plane: Plane,
    private readonly process: Process,
    private readonly hloOps: HloOps,
    readonly report: FieldVisitor['report'],
  ) {
    this.deviceType = deviceOfPlane(plane.name)?.[0];
    this.writer = new ActivityWriter(builder);
    this.wanted = remember(
      wantedStats,
      plane,
      () =>
        new Map(
          [...plane.statNames].filter((entry): entry is [number, keyof Needed] =>
            NEEDED_STATS.some((name) => name === entry[1]),
          ),
        ),
    );
  }

  visit(field: number, wire: Wire, end: number, byte: number): void {
    if (field === 4) this.addEvent(wire, end, POSITIONS_PER_BYTE * byte);
    else if (field === 1) this.id = String(wire.readInt64());
    else if (field === 2) this.name = textUntil(wire, end);
    else if (field === 3) this.startNs = wire.readInt64();
    else if (field === 11 && this.place && !this.deviceType) this.place.thread.name = textUntil(wire, end) || this.name;
  }

  finish(): void {
    const { module, builder } = this;
    if (module)
      this.addDerived(
        builder.sliceLabel('gpu_user_annotation', module.name),
        module.startNs,
        module.endNs - module.startNs,
        module.position,
      );
    this.module = undefined;
  }

  private findPlace() {
    const { builder, startNs } = this;
    const { source } = builder;
    const thread = builder.thread(this.process.pid, this.id);
    thread.name ||= this.name;
    // Lines count from the start of the profile or, in older files, from 1970.
    const sinceNs = startNs >= source.clockOffsetNs ? startNs - source.clockOffsetNs : startNs;
    if (!source.isOriginGuessed) source.originSeconds = Number(sinceNs / 1_000_000_000n);
    source.isOriginGuessed = true;
    return { thread, zeroNs: Number(sinceNs - BigInt(source.originSeconds) * 1_000_000_000n) };
  }

  private addEvent(wire: Wire, end: number, position: number): void {
    const { builder, plane, wanted, deviceType } = this;
    const { kind, offsetPs, durationPs, stats } = readEvent(wire, end, wanted);
    const known = plane.kinds.get(kind);
    if (!known) builder.problems.add('lost-definition', { byte: position });
    const needed: Needed = {};
    for (const stat of known?.stats.length ? [...known.stats, ...stats] : stats) {
      const key = wanted.get(stat.id);
      if (key) needed[key] = plane.valueOf(stat);
    }
    this.place ??= this.findPlace();
    const { thread, zeroNs } = this.place;
    const offsetNs = Math.round(offsetPs / 1000);
    const startNs = zeroNs + offsetNs;
    // The end is rounded, since a rounded duration could make a slice overlap the next.
    const durNs = durationPs < 0 ? UNFINISHED : Math.round((offsetPs + durationPs) / 1000) - offsetNs;
    const id =
      typeof needed.correlation_id === 'bigint' ? this.writer.correlation(Number(needed.correlation_id), '') : NONE;
    const name = known?.name ?? `Event ${kind}`;
    const isStep = !deviceType && /^\d+$/.test(String(needed.step_num));
    const isInstant = !deviceType && !durationPs && id === NONE;
    const label = isStep
      ? builder.sliceLabel(STEP_CATEGORY, `${name}#${needed.step_num}`)
      : remember(this.labels, 4 * kind + 2 * Number(isInstant) + Number(id !== NONE), () =>
          this.labelOf(name, isInstant, id !== NONE),
        );
    const op = !deviceType && this.hloOps.get(id);
    if (op) this.addDerived(op, startNs, durNs, position);
    builder.source.eventCount++;
    builder.addSlice(builder.trackFor(thread, label), label, startNs, durNs, position, id, NONE);
    if (deviceType === 'GPU' && isDeviceOp(label.role)) this.noteHlo(needed, id, startNs, startNs + durNs, position);
  }

  private labelOf(name: string, isInstant: boolean, hasId: boolean): Label {
    const { builder, deviceType } = this;
    if (deviceType) return builder.sliceLabel(deviceCategory(deviceType, this.name, name), name);
    if (isInstant) return builder.instantLabel('', name);
    if (!this.plane.name.startsWith('/host:')) return builder.plainLabel('xplane', name);
    const category = hostCategory(name, hasId);
    // "$train.py:12 step" becomes a frame as PyTorch names it.
    const own =
      category === 'python_function'
        ? name.slice(1).replace(/^(\S+):(\d+) /, '$1($2): ')
        : category === 'cpu_op'
          ? opTypeOf(name)
          : name;
    return builder.sliceLabel(category, own ?? name);
  }

  private noteHlo(
    { hlo_op: op, hlo_module: module }: Needed,
    id: LinkId,
    startNs: number,
    endNs: number,
    position: number,
  ): void {
    const { builder, hloOps } = this;
    if (op && id !== NONE) {
      const label = builder.sliceLabel('cpu_op', String(op));
      hloOps.set(
        id,
        (hloOps.get(id) ?? label) === label ? label : builder.sliceLabel('cpu_op', String(module ?? 'command buffer')),
      );
    }
    if (module !== this.module?.name || startNs - (this.module?.endNs ?? 0) > MAX_GAP_IN_MODULE_NS) this.finish();
    if (typeof module !== 'string' || !Number.isFinite(endNs)) return;
    this.module ??= { name: module, startNs, endNs, position };
    this.module.endNs = Math.max(this.module.endNs, endNs);
  }

  /** A slice that the file only implies. It is no event, and has no args. */
  private addDerived(label: Label, startNs: number, durNs: number, position: number): void {
    const { builder } = this;
    const track = builder.trackFor(this.place?.thread as Thread, label);
    builder.trace.slices.argSet.set(
      builder.addSlice(track, label, startNs, durNs, position + 8, NONE, NONE),
      ArgSetId.Empty,
    );
  }
}

const wantedStats = new WeakMap<Plane, Map<number, keyof Needed>>();
