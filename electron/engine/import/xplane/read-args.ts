import { opTypeOf } from '../../dialects/xla.ts';
import type { ArgValue } from '../args-reader.ts';
import type { Input } from '../format.ts';
import { ReadAhead } from '../source/read-ahead.ts';
import { POSITIONS_PER_BYTE } from '../split-positions.ts';
import { isBadWire, Wire } from '../wire.ts';
import { type Plane, readEvent, readPlanes } from './planes.ts';

/** The parts of "kernel_details" and "memcpy_details", by PyTorch's names. */
const DETAILS = new Map([
  ['grid', 'grid'],
  ['block', 'block'],
  ['regs', 'registers per thread'],
  ['size', 'bytes'],
  ['num_bytes', 'bytes'],
]);

export async function giveArgs(input: Input, known?: Plane[]): Promise<void> {
  const planes = known ?? (await readPlanes(input.file.bytes, () => {})).planes;
  input.argsReader = () => {
    const file = new ReadAhead(input.file.bytes);
    return async (position) => {
      const byte = Math.floor(position / POSITIONS_PER_BYTE);
      const plane = planes.find(({ range }) => byte < range.to);
      if (!plane) return new Map();
      const wire = new Wire(await file.read(byte, enterEvent(new Wire(await file.read(byte, 20)))));
      try {
        const event = readEvent(wire, enterEvent(wire));
        const { name = '', stats = [] } = plane.kinds.get(event.kind) ?? {};
        return renamed(name, plane.named([...stats, ...event.stats]));
      } catch (error) {
        if (!isBadWire(error)) throw error;
        return new Map([['damaged', `The args cannot be read: ${(error as Error).message}`]]);
      }
    };
  };
}

function enterEvent(wire: Wire): number {
  wire.readVarint();
  return wire.enter(wire.pos);
}

function renamed(name: string, stats: Map<string, ArgValue>): Map<string, ArgValue> {
  const args = new Map(Array.from(stats, ([key, value]) => [key === 'correlation_id' ? 'correlation' : key, value]));
  if (opTypeOf(name)) args.set('node', name.slice(0, name.lastIndexOf(':')));
  const details = String(args.get('kernel_details') ?? args.get('memcpy_details') ?? args.get('memset_details') ?? '');
  for (const [, key = '', text = ''] of details.matchAll(/(\w+):([\d,]+)/g)) {
    const own = DETAILS.get(key);
    if (own) args.set(own, text.includes(',') ? text.split(',').map(Number) : Number(text));
  }
  return args;
}
