import type { Nanoseconds } from '../../../protocol/units.ts';
import type { Process, SliceTrack, Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { type Header, Kind, type Records } from './format.ts';
import { KernelCode } from './kernel-code.ts';
import { describeLoss } from './losses.ts';
import { OpenRecords } from './open-records.ts';

/** Added to a process or thread id each time it is used again. Linux's own stay below 2^22. */
const REUSE_STRIDE = 10_000_000;

/** In a container, a program's pid can equal a device's number, so queues keep clear of thread ids. */
const FIRST_QUEUE = 5_000_000;

/** One program in one process: from a fork or an exec to the next exec or the exit. */
export interface Image {
  pid: number;
  process: Process;
  endNs: Nanoseconds;
  threads: RecordedThread[];
  /** The latest time at which it is known to have been alive. */
  seenNs: Nanoseconds;
}

export interface RecordedThread {
  image: Image;
  /** Missing for the recorder's own threads. */
  track?: SliceTrack;
  startNs: Nanoseconds;
  /** Its own end or its process's, whichever is first. */
  endNs: Nanoseconds;
}

/** What a recording's events refer to: names, code, processes, threads and queues. */
export class Definitions {
  readonly threads = new Map<number, RecordedThread>();
  readonly queues = new Map<number, Thread>();
  private readonly images = new Map<number, Image>();
  /** Threads whose end has become known since they were last taken from here. */
  readonly ended: RecordedThread[] = [];
  private readonly names = new Map<number, string>();
  private readonly latestByPid = new Map<number, Image>();
  private readonly bySystemId = new Map<number, RecordedThread[]>();
  private readonly uses = new Map<string, number>();
  /** A thread that an exec carries on has two records, and the later speaks for it. */
  private readonly latestByThread = new Map<Thread, RecordedThread>();
  private readonly open = new OpenRecords<Image | RecordedThread>();
  private readonly unnamed = new Map<RecordedThread, number>();

  readonly code: KernelCode;

  constructor(
    private readonly builder: TraceBuilder,
    source: ByteSource,
  ) {
    this.code = new KernelCode(source, (id) => this.name(id));
  }

  name(id: number): string {
    return this.names.get(id) ?? (id ? '(name lost)' : '');
  }

  add(record: Records): void {
    if (record.kind === Kind.Name) this.names.set(record.id, record.text);
    else if (record.kind === Kind.Process) this.addImage(record);
    else if (record.kind === Kind.Thread) this.addThread(record);
    else if (record.kind === Kind.Queue) this.addQueue(record);
    else if (record.kind === Kind.Blob) this.code.addPiece(record);
    else if (record.kind === Kind.Code) this.code.addCode(record);
    else if (record.kind === Kind.Loss) this.addLoss(record);
  }

  /** Looks for the ends and the new names of those that were alive. */
  async reread(source: ByteSource): Promise<void> {
    await this.open.reread(source, (record, owner) => {
      if ('threads' in owner) this.endImage(owner, record.endNs);
      else this.updateThread(owner, record);
    });
  }

  /** Once all definitions so far are in. A thread's name may be defined after its record. */
  settle({ programPid, exit }: Header): void {
    const program = this.latestByPid.get(programPid);
    if (program && exit) this.endImage(program, exit.timeNs);
    for (const [{ track }, name] of this.unnamed) {
      const thread = track?.owner as Thread | undefined;
      if (!thread?.life) continue;
      const { sequence, systemId } = thread.life;
      thread.name = this.name(name) || (sequence ? `Thread ${systemId}` : 'Main thread');
    }
    this.unnamed.clear();
  }

  /** A process that was killed, or outlived the recording, left no end. Its threads are drawn to its last sign. */
  finish(): void {
    for (const [{ life }, { image }] of this.latestByThread) {
      if (!life || Number.isFinite(life.endNs)) continue;
      life.endNs = image.seenNs;
    }
  }

  /** The thread that the sampler means. The recorder need not have been in its process. Null for the recorder's own. */
  sampledThread(pid: number, tid: number, name: string, timeNs: Nanoseconds): Thread | null {
    const recorded = this.bySystemId
      .get(tid)
      ?.findLast(({ image, startNs }, at) => image.pid === pid && (!at || startNs <= timeNs));
    if (recorded) return (recorded.track?.owner as Thread | undefined) ?? null;
    const thread = this.builder.thread(this.latestByPid.get(pid)?.process.pid ?? String(pid), String(tid));
    if (!thread.life) thread.name = pid === tid ? 'Main thread' : `${name} ${tid}`;
    if (pid === tid && !this.latestByPid.has(pid)) thread.process.name = name;
    return thread;
  }

  private addImage(record: Records): void {
    const pid = record.detail;
    const earlier = this.latestByPid.get(pid);
    const isExec = earlier?.endNs === Number.POSITIVE_INFINITY && !this.argsOf(record).get('forked');
    if (isExec) this.endImage(earlier, record.startNs);
    const process = isExec ? earlier.process : this.builder.process(this.unused('', pid));
    process.name = this.name(record.name);
    const image: Image = { pid, process, endNs: record.endNs, threads: [], seenNs: record.startNs };
    this.images.set(record.id, image);
    this.latestByPid.set(pid, image);
    if (record.isOpen) this.open.byPosition.set(record.position, image);
  }

  private addThread(record: Records): void {
    const image = this.images.get(record.detail);
    if (!image) return;
    const { startNs } = record;
    const recorded: RecordedThread = {
      image,
      startNs,
      endNs: Number.POSITIVE_INFINITY,
    };
    this.threads.set(record.id, recorded);
    const args = this.argsOf(record);
    const [systemId = 0, index = 0, sequence = 0] = ['system id', 'index', 'sequence'].map((key) =>
      Number(args.get(key) ?? 0),
    );
    remember(this.bySystemId, systemId, () => []).push(recorded);
    if (sequence < 0) return;

    const { pid } = image.process;
    const isMain = systemId === image.pid && !index;
    const thread = this.builder.thread(pid, isMain ? pid : this.unused(pid, systemId, systemId === image.pid));
    const handle = `0x${(args.get('handle') ?? 0n).toString(16)}`;
    thread.life = {
      startNs: thread.life?.startNs ?? startNs,
      endNs: recorded.endNs,
      systemId,
      index,
      sequence,
      handle,
    };
    thread.sortIndex = sequence;
    recorded.track = this.builder.trace.threadTrack(thread, 'thread');
    this.latestByThread.set(thread, recorded);
    image.threads.push(recorded);
    image.seenNs = Math.max(image.seenNs, startNs);
    this.updateThread(recorded, record);
    if (record.isOpen) this.open.byPosition.set(record.position, recorded);
  }

  private addQueue(record: Records): void {
    const args = this.argsOf(record);
    const text = (key: string) => this.name(Number(args.get(key) ?? 0));
    const queue = this.builder.thread(String(args.get('device') ?? 0), String(FIRST_QUEUE + record.id));
    queue.name = this.name(record.name) || `Queue ${record.id}`;
    queue.sortIndex = record.id;
    queue.process.labels.add(`${text('device type')} ${queue.process.pid}`);
    queue.process.deviceName = text('device name');
    this.queues.set(record.id, queue);
  }

  private addLoss(record: Records): void {
    const message = describeLoss(record, this.name(record.name), this.images.get(record.detail)?.pid);
    this.builder.source.reportLoss(message, record.id !== 0);
  }

  private updateThread(recorded: RecordedThread, record: Records): void {
    if (this.speaksFor(recorded)) this.unnamed.set(recorded, record.name);
    this.endThread(recorded, Math.min(record.endNs, recorded.image.endNs));
  }

  private endImage(image: Image, endNs: Nanoseconds): void {
    if (endNs >= image.endNs) return;
    image.endNs = endNs;
    for (const thread of image.threads) this.endThread(thread, endNs);
  }

  private endThread(recorded: RecordedThread, endNs: Nanoseconds): void {
    if (endNs >= recorded.endNs) return;
    recorded.endNs = Math.max(recorded.startNs, endNs);
    recorded.image.seenNs = Math.max(recorded.image.seenNs, recorded.endNs);
    this.ended.push(recorded);
    const life = this.speaksFor(recorded)?.life;
    if (life) life.endNs = recorded.endNs;
  }

  private speaksFor(recorded: RecordedThread): Thread | undefined {
    const thread = recorded.track?.owner as Thread;
    return this.latestByThread.get(thread) === recorded ? thread : undefined;
  }

  private unused(scope: string, id: number, isTaken = false): string {
    const uses = this.uses.get(`${scope} ${id}`) ?? Number(isTaken);
    this.uses.set(`${scope} ${id}`, uses + 1);
    return String(id + uses * REUSE_STRIDE);
  }

  private argsOf(record: Records): Map<string, bigint> {
    return new Map(record.args().map(({ key, value }) => [this.name(key), value]));
  }
}
