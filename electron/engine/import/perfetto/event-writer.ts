import type { Nanoseconds } from '../../../protocol/units.ts';
import { CORRELATION_KEYS } from '../../dialects/registry.ts';
import { NONE } from '../../model/columns.ts';
import type { ProblemKind } from '../../model/problems.ts';
import { FlowFlag, flowKind, type LinkId, UNFINISHED, UNTIMED } from '../../model/tables.ts';
import type { Process, Thread } from '../../model/tracks.ts';
import { ActivityWriter } from '../activity-writer.ts';
import type { TraceBuilder } from '../builder.ts';
import { Activities, type Activity, correlationOf, PLACING_ARGS, Streams } from './rocm.ts';
import type { Sequence } from './sequence.ts';
import { EventType, type Legacy, type TrackEvent } from './track-event.ts';
import type { TrackPlace, Tracks } from './tracks.ts';

/** All of an event's args that it needs. */
export const NEEDED_ARGS = new Set([...PLACING_ARGS, ...CORRELATION_KEYS]);

const MAX_NS = 2n ** 63n;

/** Turns track events into calls on the builder. */
export class EventWriter {
  private readonly writer: ActivityWriter;
  private readonly streams: Streams;
  private readonly activities = new Activities();
  private position = 0;
  private timeNs: Nanoseconds = 0;

  constructor(
    private readonly builder: TraceBuilder,
    private readonly tracks: Tracks,
    private readonly report: (kind: ProblemKind, position: number) => void,
  ) {
    this.writer = new ActivityWriter(builder);
    this.streams = new Streams(this.writer);
  }

  add(event: TrackEvent, sequence: Sequence, traceNs: bigint | undefined, position: number): void {
    this.position = position;
    this.timeNs =
      traceNs !== undefined && traceNs < MAX_NS && traceNs > -MAX_NS ? this.writer.timeOf(traceNs) : UNTIMED;
    const { legacy } = event;
    const own = this.tracks.get(event.trackUuid ?? sequence.defaults.trackUuid);
    const place =
      legacy && (legacy.pid ?? legacy.tid) !== undefined ? this.tracks.overridden(own, legacy.pid, legacy.tid) : own;
    if (event.lacksDefinition || !place.isDescribed) this.report('lost-definition', position);

    if (legacy?.isFlow) this.addLegacyFlow(event, legacy, place);
    else if (legacy?.isAsync && legacy.id) this.addAsync(event, legacy, place.process);
    else if (event.type === EventType.Counter) this.addSample(place, event.value, sequence);
    else if (event.type === EventType.End) this.addEnd(event, place, sequence);
    else this.addSlice(event, place, sequence);
    if (!event.extras) return;
    const { counterUuids, counterValues, doubleCounterUuids, doubleCounterValues } = event.extras;
    this.addSamples(counterValues, counterUuids, sequence.defaults.counterUuids, sequence);
    this.addSamples(doubleCounterValues, doubleCounterUuids, sequence.defaults.doubleCounterUuids, sequence);
  }

  private addSlice(event: TrackEvent, place: TrackPlace, sequence: Sequence): void {
    const { builder, tracks, timeNs } = this;
    const isInstant = event.type === EventType.Instant;
    const activity = this.activities.of(event);
    const { category, name } = activity ?? event;
    const label = isInstant ? builder.instantLabel(category, name) : builder.sliceLabel(category, name);
    const thread = activity?.isOnDevice ? this.streams.of(activity, event, place) : tracks.threadOf(place);
    const durNs = isInstant ? 0 : event.type === EventType.Complete && event.durNs >= 0 ? event.durNs : UNFINISHED;
    const id = this.correlation(event, place, activity);
    const slice = builder.addSlice(builder.trackFor(thread, label), label, timeNs, durNs, this.position, id, NONE);
    // The flows of the ROCm tools only repeat their correlation ids.
    if (!activity) this.addFlows(event, thread, FlowFlag.BindsOwner);
    if (event.type !== EventType.Begin) return;

    // They write an end right after its begin. Pairing by time would mix up the ends of slices that overlap.
    const isEndNext = activity && (activity.isOnDevice || event.args?.has('end_ns')) && Number.isFinite(timeNs);
    if (isEndNext) sequence.open = { slice, trackUuid: place.descriptor.uuid, startNs: timeNs };
    else builder.awaitEnd(tracks.channelOf(place), slice, 0);
  }

  private addAsync({ type, category, name }: TrackEvent, legacy: Legacy, process: Process): void {
    const { builder, timeNs, position } = this;
    // The older phases do not nest, and tell slices with one id apart by name.
    const channel = builder.channel(
      `${legacy.isLocal ? process.id : 'global'} ${category} ${/[SF]/.test(legacy.phase) ? name : ''}`,
    );
    const [id, label] = [
      builder.wordId(legacy.id),
      type === EventType.Instant ? builder.instantLabel(category, name) : builder.plainLabel(category, name),
    ];
    if (type === EventType.End) {
      builder.addEnd(channel, process, label, timeNs, position, id);
      return;
    }
    const slice = builder.addSlice(
      builder.processTrack(process, 'async', category),
      label,
      timeNs,
      0,
      position,
      NONE,
      NONE,
    );
    if (type === EventType.Begin) builder.awaitEnd(channel, slice, id);
  }

  private addLegacyFlow(
    { category }: TrackEvent,
    { phase, id, isLocal, bindsEnclosing }: Legacy,
    place: TrackPlace,
  ): void {
    const { builder } = this;
    const flags =
      phase === 's'
        ? FlowFlag.Leaves
        : FlowFlag.Arrives | (phase === 't' ? FlowFlag.Leaves : bindsEnclosing ? 0 : FlowFlag.BindsNext);
    const kind = flowKind(builder.flowScope(`${isLocal ? place.process.id : 'global'} ${category}`), flags);
    builder.addFlowPoint(this.tracks.threadOf(place), kind, builder.wordId(id), this.timeNs, this.position);
  }

  private correlation(event: TrackEvent, place: TrackPlace, activity?: Activity): LinkId {
    if (activity?.category === 'user_annotation') return NONE;
    const id = activity ? correlationOf(event, place) || undefined : event.args?.get('correlation');
    return typeof id === 'bigint' ? this.writer.correlation(id, activity && place.process.id) : NONE;
  }

  private addEnd(event: TrackEvent, place: TrackPlace, sequence: Sequence): void {
    const { builder, tracks, timeNs } = this;
    const { open } = sequence;
    if (open?.trackUuid === place.descriptor.uuid) {
      sequence.open = undefined;
      if (timeNs >= open.startNs) builder.moveSlice(open.slice, open.startNs, timeNs);
      return;
    }
    // An end closes the innermost slice, whatever its name.
    builder.addEnd(tracks.channelOf(place), place.process, builder.plainLabel('', ''), timeNs, this.position, 0);
    if (event.extras ?? event.legacy) this.addFlows(event, tracks.threadOf(place), FlowFlag.BindsEnded);
  }

  private addFlows({ extras, legacy }: TrackEvent, thread: Thread, binding: number): void {
    if (legacy?.direction && legacy.bindId !== undefined)
      this.addFlowPoint(
        thread,
        legacy.bindId,
        binding | (legacy.direction & 1 ? FlowFlag.Arrives : 0) | (legacy.direction & 2 ? FlowFlag.Leaves : 0),
      );
    for (const id of extras?.flowIds ?? []) this.addFlowPoint(thread, id, binding | FlowFlag.Arrives | FlowFlag.Leaves);
    for (const id of extras?.endingFlowIds ?? []) this.addFlowPoint(thread, id, binding | FlowFlag.Arrives);
  }

  private addFlowPoint(thread: Thread, id: bigint, flags: number): void {
    const { builder } = this;
    const linkId = id < 2n ** 31n ? Number(id) : builder.wordId(String(id));
    builder.addFlowPoint(thread, flowKind(builder.flowScope('global flow'), flags), linkId, this.timeNs, this.position);
  }

  private addSamples(values: (bigint | number)[], uuids: bigint[], defaults: bigint[], sequence: Sequence): void {
    for (const [index, value] of values.entries()) {
      const uuid = (uuids.length ? uuids : defaults)[index];
      if (uuid === undefined) this.report('lost-definition', this.position);
      else this.addSample(this.tracks.get(uuid), Number(value), sequence);
    }
  }

  private addSample(place: TrackPlace, written: number, { sums }: Sequence): void {
    const { uuid, counter } = place.descriptor;
    const value = written * (counter?.multiplier ?? 1) + (counter?.isIncremental ? (sums.get(uuid) ?? 0) : 0);
    if (!Number.isFinite(value)) {
      this.report('bad-counter-value', this.position);
      return;
    }
    if (counter?.isIncremental) sums.set(uuid, value);
    this.builder.addSample(this.tracks.counterOf(place), this.timeNs, value, this.position);
  }
}
