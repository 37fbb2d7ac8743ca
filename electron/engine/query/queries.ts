import type { EngineQueries, Overview } from '../../protocol/engine.ts';
import type { LoadedTrace } from '../load-trace.ts';
import { sliceDetails } from './details.ts';
import { layOutTracks } from './layout.ts';
import { probe } from './probe.ts';
import { summarize } from './summary.ts';
import { buildTile } from './tiles.ts';

export function answerQueries(loaded: LoadedTrace): EngineQueries {
  const { trace } = loaded;
  return {
    overview: (): Overview => {
      const { totals, problems, bounds = { startNs: 0, endNs: 0 } } = summarize(trace);
      return { totals, problems, bounds, originNs: String(trace.originNs), groups: layOutTracks(trace) };
    },
    tile: (key) => buildTile(trace, key),
    probe: (track, lane, timeNs, slackNs) => probe(trace, track, lane, timeNs, slackNs),
    details: (slice) => sliceDetails(loaded, slice),
  };
}
