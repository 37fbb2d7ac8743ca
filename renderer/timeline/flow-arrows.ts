import type { EngineQueries } from '../../electron/protocol/engine.ts';
import type { TimeRange, TrackId } from '../../electron/protocol/units.ts';
import type { Engine } from '../state/trace.ts';

const PAUSE_MS = 80;

/** The arrows for all flows in view. They move with the view, and are fetched again when it pauses. */
export class FlowArrows {
  latest: ReturnType<EngineQueries['arrows']> = { arrows: [], isSample: false };
  private wanted = '';
  private received = '';
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly onChange: () => void,
  ) {}

  /** Returns whether `latest` is for this view. */
  want({ startNs, endNs }: TimeRange, tracks: TrackId[]): boolean {
    const key = `${startNs} ${endNs} ${tracks}`;
    if (key !== this.wanted) {
      this.wanted = key;
      clearTimeout(this.timer);
      this.timer = setTimeout(async () => {
        this.latest = await this.engine.arrows({ startNs, endNs, tracks });
        this.received = key;
        this.onChange();
      }, PAUSE_MS);
    }
    return key === this.received;
  }
}
