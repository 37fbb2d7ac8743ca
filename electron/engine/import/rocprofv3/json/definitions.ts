import { basename } from 'node:path';
import { Counters } from '../counters.ts';
import type { Agent, Program } from '../run.ts';
import { listOf, memberOf, textOf } from './values.ts';

const GPU_TYPE = '2';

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

  setMetadata(metadata: unknown): void {
    this.pid = textOf(memberOf(metadata, 'pid'));
    this.name = basename(textOf(listOf(memberOf(metadata, 'command'))[0]));
  }

  addAgent(agent: unknown): void {
    const text = (key: string) => textOf(memberOf(agent, key));
    const type = text('type') === GPU_TYPE ? 'GPU' : 'CPU';
    const ordinal = [...this.agents.values()].filter((other) => other.type === type).length;
    const index = Number(text('logical_node_type_id') || ordinal);
    this.agents.set(text('id'), { type, index, model: text('product_name') || text('name') });
  }

  setKinds(kinds: unknown): void {
    for (const kind of listOf(kinds))
      this.kinds.push({
        name: textOf(memberOf(kind, 'kind')),
        operations: listOf(memberOf(kind, 'operations')).map(textOf),
      });
  }

  addSymbol(symbol: unknown): void {
    const text = (key: string) => textOf(memberOf(symbol, key));
    this.symbols.set(text('kernel_id'), {
      name: text('formatted_kernel_name') || text('demangled_kernel_name') || text('kernel_name'),
      vgprs: text('arch_vgpr_count'),
      accumulationVgprs: text('accum_vgpr_count'),
      sgprs: text('sgpr_count'),
    });
  }

  addMarkerText(entry: unknown): void {
    this.markerTexts.set(textOf(memberOf(entry, 'key')), textOf(memberOf(entry, 'value')));
  }

  addCounter(counter: unknown): void {
    this.counterNames.set(textOf(memberOf(counter, 'id')), textOf(memberOf(counter, 'name')));
  }
}
