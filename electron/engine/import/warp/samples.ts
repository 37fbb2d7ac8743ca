import { SampleFlag, ThreadState } from '../../../protocol/native-constants.ts';
import type { StateName } from '../../../protocol/samples.ts';
import { COLLECTION_CATEGORY, STATES, WITH_GIL } from '../../../protocol/samples.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import { startsThread } from '../../dialects/frames.ts';
import { NONE } from '../../model/columns.ts';
import type { Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import { SampleWriter, type Stack } from '../sample-writer.ts';
import type { Definitions } from './definitions.ts';
import { Kind, type Records } from './format.ts';
import { describeLoss } from './losses.ts';

const STATE_NAMES: Record<ThreadState, StateName> = {
  [ThreadState.Running]: STATES.running,
  [ThreadState.Ready]: STATES.ready,
  [ThreadState.Asleep]: STATES.asleep,
  [ThreadState.AwaitingGil]: STATES.awaitingGil,
};

const stateName = (state: number) => STATE_NAMES[(state & 3) as ThreadState];

interface Sampled {
  pid: number;
  name: string;
  /** Looked up at its first sample. It is null for the recorder's own threads. */
  thread?: Thread | null;
  /** When it last left its core, and to do what. */
  pause?: { startNs: Nanoseconds; state: StateName };
}

/** Turns the sampler's records, which define what they use as they go, into samples, states and collections. */
export class SampleDecoder {
  private readonly writer: SampleWriter;
  private readonly names = new Map<number, string>();
  private readonly stacks = new Map<number, Stack>();
  private readonly sampled = new Map<number, Sampled>();

  constructor(
    private readonly builder: TraceBuilder,
    private readonly definitions: Definitions,
    private readonly keptFromNs: Nanoseconds,
  ) {
    this.writer = new SampleWriter(builder);
  }

  add(record: Records): void {
    const { kind, id, detail, startNs } = record;
    const name = this.names.get(record.name) ?? '';
    if (kind === Kind.Name) this.names.set(id, record.text);
    else if (kind === Kind.Frame) this.addFrame(record, name);
    else if (kind === Kind.SampledThread)
      this.sampled.set(id, { pause: this.sampled.get(id)?.pause, pid: detail, name });
    else if (kind === Kind.SamplerLoss) this.builder.source.reportLoss(describeLoss(record, name, detail), false);
    else if (startNs >= this.keptFromNs) this.addEvent(record);
  }

  finish(): void {
    this.writer.finish();
  }

  /** The C library's frames around `main` would only take room in every stack. */
  private addFrame({ id, detail, startNs: binary }: Records, name: string): void {
    const caller = this.stacks.get(detail);
    if (caller || !startsThread(name)) this.stacks.set(id, this.writer.stack(caller, name, this.names.get(binary)));
  }

  private addEvent({ kind, id, name: flags, detail, startNs, endNs, position }: Records): void {
    const { builder, writer } = this;
    const sampled = this.sampled.get(id);
    if (!sampled || kind < Kind.Sample || kind > Kind.SamplingEnd) {
      builder.problems.add('damaged-record', { byte: position });
      return;
    }
    if (sampled.thread === undefined)
      sampled.thread = this.definitions.sampledThread(sampled.pid, id, sampled.name, startNs);
    const { thread, pause } = sampled;
    if (!thread) return;
    if (kind === Kind.Sample) {
      const state = stateName(flags) + (flags & SampleFlag.HoldsGil ? WITH_GIL : '');
      writer.add(thread, { startNs, weightNs: endNs - startNs, stack: this.stacks.get(detail), state, position });
    } else if (kind === Kind.Collection) {
      const track = builder.processTrack(thread.process, 'async', COLLECTION_CATEGORY);
      const label = builder.plainLabel(COLLECTION_CATEGORY, 'Garbage collection');
      builder.addSlice(track, label, startNs, Math.max(0, endNs - startNs), position, NONE, NONE);
      builder.source.eventCount++;
    } else {
      if (pause) writer.addState(thread, pause.state, pause.startNs, startNs, position);
      sampled.pause = kind === Kind.Run ? { startNs: endNs, state: stateName(detail) } : undefined;
      // The clocks are matched anew for each batch, so a run can seem to start just before the last ended.
      if (kind === Kind.Run)
        writer.addState(thread, STATES.running, Math.max(startNs, pause?.startNs ?? startNs), endNs, position);
      else writer.end(thread);
    }
  }
}
