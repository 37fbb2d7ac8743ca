import type { Process, Thread } from '../../model/tracks.ts';
import type { TraceBuilder } from '../builder.ts';
import { remember } from '../remember.ts';
import type { Wire } from '../wire.ts';

/** The system's processes and threads. The kernel's events name only a thread. */
export class Tasks {
  private readonly pids = new Map<number, number>();
  private readonly threadNames = new Map<number, string>();
  private readonly processNames = new Map<number, string>();
  private readonly threads = new Map<number, Thread>();

  constructor(private readonly builder: TraceBuilder) {}

  /** Reads a ProcessTree. */
  addTree(wire: Wire, at: number): void {
    for (let end = wire.enter(at), kind = wire.next(end); kind; kind = wire.next(end)) {
      if (kind > 2) continue;
      let [id, name] = [0, ''];
      for (let last = wire.enterWithin(end), field = wire.next(last); field; field = wire.next(last)) {
        if (field === 1) id = wire.readVarint(true);
        else if (field === (kind === 1 ? 3 : 2)) name ||= wire.readString();
        else if (field === 3) this.pids.set(id, wire.readVarint(true));
      }
      if (kind === 1) this.pids.set(id, id);
      if (name) (kind === 1 ? this.processNames : this.threadNames).set(id, name);
    }
  }

  name(tid: number, name: string): void {
    const thread = this.threads.get(tid);
    if (thread) thread.name ||= name;
    else if (!this.threadNames.has(tid)) this.threadNames.set(tid, name);
  }

  process(pid: number): Process {
    const process = this.builder.process(String(pid));
    process.name ||= this.processNames.get(pid) ?? '';
    return process;
  }

  /** `pid` counts only if the tree lacks the thread. Without either, the thread is a process of its own. */
  thread(tid: number, pid = tid): Thread {
    return remember(this.threads, tid, () => {
      const thread = this.builder.thread(this.process(this.pids.get(tid) ?? pid).pid, String(tid));
      thread.name ||= this.threadNames.get(tid) ?? '';
      return thread;
    });
  }
}
