import type { Channel, CounterTrack, Process, Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';
import type { Descriptor, Descriptors } from './descriptors.ts';

/** Parents can form a circle in a damaged file. */
const MAX_ANCESTORS = 32;

const NO_PROCESS = 'Global tracks';

/** How rocprofv3 names the tracks of threads other than the main one. */
const ROCPROF_THREAD = /^THREAD \d+ \((\d+)\)$/;

/** One of the file's tracks. Its rows in the timeline are made when the first event needs them. */
export class TrackPlace {
  thread: Thread | undefined = undefined;
  counter: CounterTrack | undefined = undefined;
  channel: Channel | undefined = undefined;

  constructor(
    readonly descriptor: Descriptor,
    readonly isDescribed: boolean,
    readonly process: Process,
    /** What the SDK mixes into the ids that hold within the process. */
    readonly processUuid: bigint,
    /** With the names of the tracks above it. */
    readonly title: string,
  ) {}
}

/** Where the events of each track go. A track that is no thread's is drawn like one, so that it nests and has flows. */
export class Tracks {
  private readonly places = new Map<bigint, TrackPlace>();
  private readonly known = new Map<Descriptor, TrackPlace>();
  private readonly processes = new Map<string, Process>();
  private readonly namesakes = new Map<string, number>();
  private readonly overrides = new Map<string, TrackPlace>();
  private session = 0;

  constructor(
    private readonly builder: TraceBuilder,
    private readonly descriptors: Descriptors,
  ) {
    for (const { process: { pid = '', name: own = '' } = {}, name = '', session, rank } of descriptors.processes()) {
      const process = this.process(pid, session);
      process.name ||= own || name;
      process.sortIndex ??= rank;
    }
  }

  startSession(session: number): void {
    this.session = session;
    this.places.clear();
  }

  get(uuid: bigint): TrackPlace {
    return this.places.get(uuid) ?? remember(this.places, uuid, () => this.find(uuid));
  }

  /** The thread that a legacy event names in place of its writer's. With only a pid, that is the process's own track. */
  overridden({ descriptor, process: own }: TrackPlace, pid: number | undefined, tid: number | undefined): TrackPlace {
    const process = pid === undefined ? own : this.process(String(pid), descriptor.session);
    return remember(this.overrides, `${process.id} ${tid}`, () => {
      const thread = tid === undefined ? undefined : { pid: process.pid, tid: String(tid), name: '' };
      return new TrackPlace(
        { uuid: BigInt(-1 - this.overrides.size), session: this.session, thread },
        true,
        process,
        0n,
        'Process',
      );
    });
  }

  threadOf(place: TrackPlace): Thread {
    if (place.thread) return place.thread;
    const { descriptor, process, title } = place;
    const tid = descriptor.thread?.tid ?? ROCPROF_THREAD.exec(title)?.[1];
    const name = tid ? (descriptor.thread ? threadName(descriptor) : '') : this.unique('thread', process, title);
    place.thread = this.builder.thread(process.pid, tid ?? `track ${name}`);
    place.thread.name ||= name;
    place.thread.sortIndex ??= descriptor.rank;
    return place.thread;
  }

  /** Begins and ends pair within their own track, even if another describes the same thread. */
  channelOf(place: TrackPlace): Channel {
    place.channel ??= this.builder.channel(`${place.descriptor.session} ${place.descriptor.uuid}`);
    return place.channel;
  }

  counterOf(place: TrackPlace): CounterTrack {
    if (place.counter) return place.counter;
    const { descriptor, process, title } = place;
    const withUnit = descriptor.counter?.unit ? `${title} · ${descriptor.counter.unit}` : title;
    place.counter = this.builder.counterTrack(process, this.unique('counter', process, withUnit));
    return place.counter;
  }

  private find(uuid: bigint): TrackPlace {
    const described = this.descriptors.get(uuid, this.session);
    if (described) return remember(this.known, described, () => this.describe(described));
    const title = uuid ? `Track ${uuid}` : 'Default track';
    return new TrackPlace({ uuid, session: this.session }, !uuid, this.builder.process(NO_PROCESS), 0n, title);
  }

  private describe(descriptor: Descriptor): TrackPlace {
    const line = [descriptor];
    for (let last = descriptor; last.parentUuid && !last.process && line.length < MAX_ANCESTORS; ) {
      const parent = this.descriptors.get(last.parentUuid, descriptor.session);
      if (!parent || line.includes(parent)) break;
      line.push(parent);
      last = parent;
    }
    const owner = line.find(({ thread, process }) => thread ?? process);
    const pid = (owner?.thread ?? owner?.process)?.pid;
    const process = owner && pid ? this.process(pid, owner.session) : this.builder.process(NO_PROCESS);
    const names = line.slice(0, owner && line.indexOf(owner) + 1).map(nameOf);
    const title = names.filter(Boolean).reverse().join(' › ');
    const fallback = descriptor.process ? 'Process' : `Track ${descriptor.uuid}`;
    return new TrackPlace(descriptor, true, process, line.find((one) => one.process)?.uuid ?? 0n, title || fallback);
  }

  /** Ranks in containers can have the same pid. */
  private process(pid: string, session: number): Process {
    return remember(this.processes, `${session} ${pid}`, () =>
      this.builder.process(this.unique('pid', undefined, pid)),
    );
  }

  private unique(kind: string, process: Process | undefined, name: string): string {
    const key = `${kind} ${process?.id} ${name}`;
    const count = (this.namesakes.get(key) ?? 0) + 1;
    this.namesakes.set(key, count);
    return count > 1 ? `${name} (${count})` : name;
  }
}

const threadName = ({ thread, name }: Descriptor) => thread?.name || name || '';

function nameOf(descriptor: Descriptor): string | undefined {
  if (descriptor.thread) return threadName(descriptor) || `Thread ${descriptor.thread.tid}`;
  return descriptor.process ? undefined : descriptor.name || descriptor.counter?.name;
}
