import { NONE } from '../../model/columns.ts';
import type { LinkId } from '../../model/tables.ts';
import type { Thread } from '../../model/tracks.ts';
import { remember } from '../remember.ts';
import type { Database } from '../sqlite/database.ts';
import type { RowWriter } from '../sqlite/row-writer.ts';
import type { Cell } from '../sqlite/rows.ts';
import { textOf } from '../sqlite/schema.ts';
import { type Strings, stringsIn } from '../sqlite/strings.ts';

/** The names, threads and devices that the rows of one database refer to. */
export class Profile {
  readonly strings: Strings;
  /** For the tables that have no column for it. */
  readonly device: Cell;
  private readonly models = new Map<Cell, string>();
  private readonly threads = { Python: new Map<Cell, Thread>(), CANN: new Map<Cell, Thread>() };

  constructor(
    readonly database: Database,
    readonly writer: RowWriter,
  ) {
    this.strings = stringsIn(database, 'STRING_IDS', 'value');
    for (const { id, name } of database.rows('NPU_INFO', ['id', 'name'])) this.models.set(id, textOf(name));
    const [own, ...others] = database.rows('RANK_DEVICE_MAP', ['rankId', 'deviceId']);
    if (typeof own?.rankId === 'number' && own.rankId >= 0 && !others.length) writer.builder.source.rank = own.rankId;
    this.device = [...this.models.keys()][0] ?? own?.deviceId ?? 0;
  }

  name(id: Cell): string {
    return this.writer.required(this.strings(id)) ?? `String ${id}`;
  }

  /** The pid is in the upper 32 bits. As in the profiler's timeline, CANN's calls are a process of their own. */
  thread(globalTid: Cell, layer: 'Python' | 'CANN' = 'Python'): Thread {
    return remember(this.threads[layer], globalTid, () => {
      const id = /^\d+$/.test(String(globalTid)) ? BigInt(String(globalTid)) : 0n;
      const thread = this.writer.builder.thread(
        `${layer === 'CANN' ? 'CANN ' : ''}${id >> 32n}`,
        String(id & 0xffffffffn),
      );
      thread.process.name = layer;
      return thread;
    });
  }

  stream(device: Cell, stream: Cell, title?: string): Thread {
    const thread = this.writer.stream(device ?? this.device, stream, undefined, title, 'NPU');
    thread.process.deviceName ||= this.models.get(device ?? this.device) ?? '';
    return thread;
  }

  /** Unlike other profilers' ids, these start at 0. */
  connection(id: Cell): LinkId {
    return typeof id === 'number' && id >= 0 && id < 2 ** 31 ? id : NONE;
  }
}
