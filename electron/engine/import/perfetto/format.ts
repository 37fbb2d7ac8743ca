import type { Format, InputFile } from '../format.ts';
import { Wire } from '../wire.ts';
import { enterPacket, PACKET_TAG, readPacket } from './packet.ts';
import type { PerfettoNotes } from './read-args.ts';

/** How a packet starts that holds ftrace events, or packets compressed with deflate or zstd. These can outgrow the head. */
const LARGE_PACKET = /^(0a([89a-f].){1,4}..08|9203([89a-f].){1,4}..78|aa08([89a-f].){1,4}..28b52ffd)/;

/** JSON may start with a line feed too, which is a packet's tag, but it has no byte below a tab. */
function recognises({ head }: InputFile): boolean {
  if (head[0] !== PACKET_TAG || !head.some((byte) => byte < 9)) return false;
  const wire = new Wire(head);
  for (let at = 0, end = enterPacket(wire, at); end !== undefined; at = end, end = enterPacket(wire, at)) {
    if (end > head.length) return LARGE_PACKET.test(head.toString('hex', wire.pos, wire.pos + 16));
    const packet = readPacket(wire, end);
    if (!packet) return false;
    if (packet.isEvident) return end === head.length || head[end] === PACKET_TAG;
  }
  return false;
}

export const perfetto: Format = {
  name: 'Perfetto protobuf',
  recognises,
  async reopen(input, notes) {
    const { argsReader } = await import('./read-args.ts');
    input.argsReader = () => argsReader(input.file.bytes, notes as PerfettoNotes);
  },
  async *read(input, builder, { chunkBytes }) {
    const { readTrace } = await import('./read-trace.ts');
    yield* readTrace(input, builder, chunkBytes);
  },
};
