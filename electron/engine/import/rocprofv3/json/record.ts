import type { SplitKeys } from '../../addon.ts';
import { listOf, memberOf, textOf } from '../../json/values.ts';
import type { Activity, ActivityKind, Field } from '../activity.ts';
import type { Definitions } from './definitions.ts';

/** `shape` has every member that a call's, a kernel's or a copy's track and name depend on. */
export const SPLIT_KEYS: SplitKeys = {
  enteredList: 'rocprofiler-sdk-tool',
  shape: [
    ...['kind', 'operation', 'thread_id', 'src_agent_id', 'dst_agent_id', 'dispatch_data'],
    ...['agent_id', 'queue_id', 'stream_id', 'kernel_id'].flatMap((key) => [key, `dispatch_info.${key}`]),
  ],
  numbers: ['start_timestamp', 'end_timestamp', 'correlation_id.internal'],
};

/** An element of `buffer_records` or of `counter_collection`. */
export class JsonRecord implements Activity {
  readonly kind: ActivityKind;
  /** A counter record has its times and ids a level down. */
  private readonly timed: unknown;
  private readonly dispatch: unknown;
  private readonly domain: Definitions['kinds'][number] | undefined;

  constructor(
    private readonly record: unknown,
    private readonly known: Definitions,
  ) {
    this.timed = memberOf(record, 'dispatch_data') ?? record;
    this.dispatch = memberOf(this.timed, 'dispatch_info');
    this.domain = known.kinds[Number(textOf(memberOf(record, 'kind')))];
    this.kind = this.findKind();
  }

  get(field: Field): string {
    const { record, timed, dispatch, known } = this;
    switch (field) {
      case 'start_timestamp':
      case 'end_timestamp':
        return textOf(memberOf(timed, field));
      case 'correlation_id':
        return textOf(memberOf(memberOf(timed, field), 'internal'));
      case 'kind':
        return this.domain?.name ?? `Kind ${textOf(memberOf(record, 'kind'))}`;
      case 'domain':
        return this.kind === 'call' ? this.get('kind') : '';
      case 'operation':
      case 'direction':
        return this.domain?.operations[Number(textOf(memberOf(record, 'operation')))] ?? '';
      case 'function':
        return this.functionName();
      case 'source_agent_id':
        return textOf(memberOf(record, 'src_agent_id'));
      case 'destination_agent_id':
        return textOf(memberOf(record, 'dst_agent_id'));
      case 'address':
        return hexadecimal(textOf(memberOf(record, 'address') ?? memberOf(record, 'starting_address')));
      case 'kernel_name':
        return known.symbols.get(this.get('kernel_id'))?.name ?? '';
      case 'vgpr_count':
        return known.symbols.get(this.get('kernel_id'))?.vgprs ?? '';
      case 'accum_vgpr_count':
        return known.symbols.get(this.get('kernel_id'))?.accumulationVgprs ?? '';
      case 'sgpr_count':
        return known.symbols.get(this.get('kernel_id'))?.sgprs ?? '';
      case 'grid_size_x':
      case 'grid_size_y':
      case 'grid_size_z':
      case 'workgroup_size_x':
      case 'workgroup_size_y':
      case 'workgroup_size_z':
        return textOf(memberOf(memberOf(dispatch, field.slice(0, -2)), field.slice(-1)));
      default:
        return textOf(memberOf(dispatch, field) ?? memberOf(record, field));
    }
  }

  /** Those of a HIP call, in versions that record them. */
  parameters(): [name: string, value: string][] {
    return listOf(memberOf(this.record, 'args')).map((arg) => [
      `arg ${textOf(memberOf(arg, 'name'))}`,
      textOf(memberOf(arg, 'value')),
    ]);
  }

  counterValues(): [id: string, value: number][] {
    return listOf(memberOf(this.record, 'records')).map((entry) => [
      textOf(memberOf(entry, 'counter_id')),
      Number.parseFloat(textOf(memberOf(entry, 'value'))),
    ]);
  }

  /** By its members where they tell, since a file that is cut off may have no names. */
  private findKind(): ActivityKind {
    if (this.dispatch) return 'kernel';
    if (memberOf(this.record, 'dst_agent_id')) return 'copy';
    if (this.domain?.name === 'MEMORY_ALLOCATION') return 'allocation';
    const isCall = this.domain ? /_API|^OMPT/.test(this.domain.name) : !memberOf(this.record, 'agent_id');
    return isCall ? 'call' : 'other';
  }

  private functionName(): string {
    const text = this.domain?.name.startsWith('MARKER_CORE') && this.known.markerTexts.get(this.get('correlation_id'));
    return (
      text || this.get('operation') || `${this.get('kind')}, operation ${textOf(memberOf(this.record, 'operation'))}`
    );
  }
}

const hexadecimal = (address: string) => (/^\d+$/.test(address) ? `0x${BigInt(address).toString(16)}` : address);
