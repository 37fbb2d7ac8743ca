import { basename } from 'node:path';
import { listOf, memberOf, textOf } from '../../json/values.ts';
import type { Piece, TakeElement } from '../../json/walk.ts';
import { Counters } from '../counters.ts';
import type { Agent, Program } from '../run.ts';
import { JsonRecord } from './record.ts';

const GPU_TYPE = '2';

/** The members of a process that `take` reads. */
export const DEFINING_KEYS = ['metadata', 'agents', 'counters', 'strings', 'kernel_symbols', 'callback_records'];

export const COUNTED_DISPATCHES = 'callback_records.counter_collection';

export interface KernelSymbol {
  name: string;
  vgprs: string;
  accumulationVgprs: string;
  sgprs: string;
}

/** What the numbers in one process's records stand for. */
export class Definitions implements Program {
  pid = '';
  name = '';
  readonly kinds: { name: string; operations: string[] }[] = [];
  readonly symbols = new Map<string, KernelSymbol>();
  /** By correlation id. */
  readonly markerTexts = new Map<string, string>();
  readonly counterNames = new Map<string, string>();
  /** By their ids, since the names can come later. */
  readonly counters = new Counters();
  private readonly agents = new Map<string, Agent>();

  /** `start` is where the process is in the file. */
  constructor(readonly start: number) {}

  agent(id: string): Agent {
    return this.agents.get(id) ?? { type: 'Device', index: Number(id) || 0, model: id && `Agent ${id}` };
  }

  /** Takes a member of the process, given the keys that lead to it. For a list, it gives what takes the elements. */
  take(keys: string[], piece: Piece, onBadCounter?: (position: number) => void): TakeElement | undefined {
    const each =
      (add: (value: unknown) => void): TakeElement =>
      (element) => {
        const value = element.value();
        if (value !== undefined) add(value);
      };
    switch (keys.join('.')) {
      case 'metadata.pid':
        this.pid = textOf(piece.value());
        return undefined;
      case 'metadata.command':
        return each((word) => {
          this.name ||= basename(textOf(word));
        });
      case 'agents':
        return each((agent) => this.addAgent(agent));
      case 'counters':
        return each((counter) => this.addCounter(counter));
      case 'kernel_symbols':
        return each((symbol) => this.addSymbol(symbol));
      case 'strings.buffer_records':
        return each((kind) => this.addKind(kind));
      case 'strings.marker_api':
        return each((entry) => this.addMarkerText(entry));
      case COUNTED_DISPATCHES:
        return (element) => {
          const record = new JsonRecord(element.value(), this);
          for (const [id, value] of record.counterValues()) {
            if (!Number.isFinite(value)) onBadCounter?.(element.position);
            this.counters.add(record, id, value);
          }
        };
      default:
        return undefined;
    }
  }

  private addAgent(agent: unknown): void {
    const text = (key: string) => textOf(memberOf(agent, key));
    const type = text('type') === GPU_TYPE ? 'GPU' : 'CPU';
    const ordinal = [...this.agents.values()].filter((other) => other.type === type).length;
    const index = Number(text('logical_node_type_id') || ordinal);
    this.agents.set(text('id'), { type, index, model: text('product_name') || text('name') });
  }

  private addKind(kind: unknown): void {
    this.kinds.push({
      name: textOf(memberOf(kind, 'kind')),
      operations: listOf(memberOf(kind, 'operations')).map(textOf),
    });
  }

  private addSymbol(symbol: unknown): void {
    const text = (key: string) => textOf(memberOf(symbol, key));
    this.symbols.set(text('kernel_id'), {
      name: text('formatted_kernel_name') || text('demangled_kernel_name') || text('kernel_name'),
      vgprs: text('arch_vgpr_count'),
      accumulationVgprs: text('accum_vgpr_count'),
      sgprs: text('sgpr_count'),
    });
  }

  private addMarkerText(entry: unknown): void {
    this.markerTexts.set(textOf(memberOf(entry, 'key')), textOf(memberOf(entry, 'value')));
  }

  private addCounter(counter: unknown): void {
    this.counterNames.set(textOf(memberOf(counter, 'id')), textOf(memberOf(counter, 'name')));
  }
}
