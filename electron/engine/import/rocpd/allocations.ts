import { DEVICE_TYPES, MEMORY_KEYS } from '../../dialects/memory-events.ts';
import type { EventTable } from '../sqlite/schema.ts';
import { eventTable } from '../sqlite/schema.ts';
import { type Run, SPAN } from './run.ts';

/** A virtual range takes no memory until something is mapped to it. A free has no size or agent of its own. */
export function allocationTable(run: Run): EventTable {
  return eventTable({
    rows: run.rows('memory_allocate', [...SPAN, 'level']),
    add(row) {
      const place = run.place(row);
      if (row.level !== 'VIRTUAL')
        run.writer.memoryChange(
          run.process(place.pid),
          run.times(row).start,
          run.correlation(run.eventOf(row)?.stack_id, place),
        );
    },
    args: {
      rows: run.rows('memory_allocate', [...SPAN, 'type', 'address', 'size']),
      decode(row) {
        const { agent_id } = run.tracks.get(row.track_id) ?? row;
        const isOfGpu = run.agents.get(agent_id)?.type === 'GPU';
        return {
          [MEMORY_KEYS.bytes]: row.type === 'FREE' || row.type === 'RECLAIM' ? 0 : row.size,
          [MEMORY_KEYS.address]: row.address,
          [MEMORY_KEYS.deviceType]: isOfGpu ? DEVICE_TYPES.gpu : DEVICE_TYPES.cpu,
          [MEMORY_KEYS.device]: isOfGpu ? run.deviceNumber(agent_id) : undefined,
        };
      },
    },
  });
}
