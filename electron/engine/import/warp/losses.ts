// What a recording's adapters say that they could not record.
import { formatCount, formatDuration } from '../../../protocol/units.ts';
import type { ByteSource } from '../source/byte-source.ts';
import { Blocks } from './blocks.ts';
import { Kind, type Records } from './format.ts';

export const describeLoss = ({ startNs }: Records, text: string, pid: number | undefined): string =>
  `${text} (Process ${pid}, ${formatDuration(startNs)} into the recording.)`;

/** Reads the definitions and the samples of a stopped recording, and none of its events. A loss that many processes report is given once. */
export async function readLosses(source: ByteSource): Promise<string[]> {
  const names = new Map<number, string>();
  const pids = new Map<number, number>();
  const losses = new Map<string, { first: string; processes: Set<number> }>();
  for await (const { records } of new Blocks(source, false).take({ skipsEvents: true })) {
    while (records.next()) {
      const { kind, id, name, detail } = records;
      if (kind === Kind.Name) names.set(id, records.text);
      else if (kind === Kind.Process) pids.set(id, detail);
      else if (kind === Kind.Loss || kind === Kind.SamplerLoss) {
        const text = names.get(name) ?? '';
        const loss = losses.get(text) ?? {
          first: describeLoss(records, text, kind === Kind.Loss ? pids.get(detail) : detail),
          processes: new Set(),
        };
        loss.processes.add(detail);
        losses.set(text, loss);
      }
    }
  }
  return Array.from(losses.values(), ({ first, processes: { size } }) =>
    size > 1 ? `${first} The same goes for ${formatCount(size - 1)} more of the processes.` : first,
  );
}
