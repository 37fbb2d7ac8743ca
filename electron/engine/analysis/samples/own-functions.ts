import type { NameId } from '../../../protocol/analysis.ts';
import { Role } from '../../../protocol/roles.ts';
import type { StateName } from '../../../protocol/samples.ts';
import { STATES, stateOf } from '../../../protocol/samples.ts';
import type { Nanoseconds, SliceId } from '../../../protocol/units.ts';
import { ownness, passesOn } from '../../dialects/frames.ts';
import { remember } from '../../import/remember.ts';
import { itemAt, NONE } from '../../model/columns.ts';
import { labelTable } from '../../model/derived.ts';
import type { Label, Trace } from '../../model/trace.ts';
import { displayName, nameIds } from '../../query/names.ts';
import { alongStack } from '../devices/along-stack.ts';
import { nameIn } from '../findings/finding.ts';
import { Group, keyOfLargest } from '../groups.ts';

const ownnessLabels = labelTable(({ role, category, name }) => (role === Role.Frame ? ownness(category, name) : 0));

const passingLabels = labelTable(({ role, name }) => Number(role !== Role.Frame || passesOn(name)));

/** Makes a function that gives the innermost frame of the user's own around a sample, or NONE. */
export function ownFrameFinder(trace: Trace): (sample: SliceId) => SliceId {
  const rankOf = (slice: SliceId) => (slice === NONE ? 1 : itemAt(ownnessLabels(trace), trace.slices.label.get(slice)));
  return alongStack(trace, (outer, slice) => (rankOf(slice) >= rankOf(outer) ? slice : outer));
}

const addTo = <Key>(amounts: Map<Key, number>, key: Key, ns: number) => amounts.set(key, (amounts.get(key) ?? 0) + ns);

/** The samples that have one function as their innermost own function. */
export class OwnFunction {
  readonly frames = new Group();
  samples = 0;
  private readonly linesNs = new Map<Label, number>();
  private readonly calleesNs = new Map<NameId, number>();
  private readonly statesNs = new Map<StateName, number>();

  constructor(
    private readonly trace: Trace,
    readonly name: NameId,
  ) {}

  add(frame: SliceId, sample: SliceId, ns: Nanoseconds): void {
    const { trace } = this;
    this.frames.add(frame, ns);
    this.samples++;
    addTo(this.linesNs, trace.labelOf(frame), ns);
    const { label, parent } = trace.slices;
    let callee = frame;
    for (let at = sample; at !== frame; at = parent.get(at)) if (!passingLabels(trace)[label.get(at)]) callee = at;
    addTo(this.calleesNs, itemAt(nameIds(trace), label.get(callee)), ns);
    addTo(this.statesNs, stateOf(trace.labelOf(sample).name), ns);
  }

  /** The function with the line that has most of its time. */
  get place(): string {
    return displayName(this.trace, keyOfLargest(this.linesNs) as Label);
  }

  /** What has over half of its time, as the end of a sentence, if anything has. */
  get detail(): string {
    const most = <Key>(amounts: Map<Key, number>) => [...amounts].find(([, ns]) => 2 * ns > this.frames.totalNs)?.[0];
    const [state = STATES.running, callee = this.name] = [most(this.statesNs), most(this.calleesNs)];
    const isToldByState = state === STATES.awaitingGil || state === STATES.ready;
    const parts = [
      state === STATES.running ? [] : state.replace(/^./, (first) => first.toLowerCase()),
      callee === this.name || isToldByState ? [] : `in ${nameIn(this.trace, itemAt(this.trace.labels, callee))}`,
    ].flat();
    return parts.length ? `, mostly ${parts.join(' ')}` : '';
  }
}

/** Sorts samples by the user's own innermost function. */
export class OwnFunctions {
  private readonly byName = new Map<NameId, OwnFunction>();
  readonly ownFrameOf: (sample: SliceId) => SliceId;

  constructor(private readonly trace: Trace) {
    this.ownFrameOf = ownFrameFinder(trace);
  }

  /** A sample without a frame of the user's goes to its innermost frame. */
  add(sample: SliceId, ns: Nanoseconds): void {
    const { trace } = this;
    const own = this.ownFrameOf(sample);
    const frame = own === NONE ? trace.slices.parent.get(sample) : own;
    if (frame === NONE) return;
    const name = itemAt(nameIds(trace), trace.slices.label.get(frame));
    remember(this.byName, name, () => new OwnFunction(trace, name)).add(frame, sample, ns);
  }

  get largestFirst(): OwnFunction[] {
    return [...this.byName.values()].sort((a, b) => b.frames.totalNs - a.frames.totalNs);
  }
}
