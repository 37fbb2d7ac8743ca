import type { Progress } from '../../protocol/engine.ts';
import { itemAt } from '../model/columns.ts';

/** Adds up how far the sources of a load have come. */
export class LoadProgress {
  events = 0;
  begin = () => {};
  /** Resolves once there are events, or `begin` is called. */
  readonly hasBegun = new Promise<void>((resolve) => {
    this.begin = resolve;
  });
  private readonly sources: { weight: number; events: number; fraction: number | undefined }[];
  private readonly allWeight: number;
  private readWeight = 0;
  private unknownCount = 0;
  private projectedEvents = 0;
  private begunWeight = 0;

  constructor(
    sizes: number[],
    private readonly onProgress?: (progress: Progress) => void,
  ) {
    this.sources = sizes.map((size) => ({ weight: size || 1, events: 0, fraction: 0 }));
    this.allWeight = this.sources.reduce((sum, { weight }) => sum + weight, 0);
  }

  /** Nothing while a pipe is read. */
  get fraction(): number | undefined {
    return this.unknownCount ? undefined : Math.round(this.readWeight) / this.allWeight;
  }

  /** Each source that has begun goes on as it has, and the others are like those. */
  get expectedEvents(): number {
    return (this.projectedEvents * this.allWeight) / (this.begunWeight || this.allWeight);
  }

  note(id: number, events: number, fraction: number | undefined): void {
    const source = itemAt(this.sources, id);
    this.events += events - source.events;
    this.projectedEvents += events / (fraction || 1) - source.events / (source.fraction || 1);
    this.begunWeight += (Math.sign(events) - Math.sign(source.events)) * source.weight;
    this.readWeight += ((fraction ?? 0) - (source.fraction ?? 0)) * source.weight;
    this.unknownCount += Number(fraction === undefined) - Number(source.fraction === undefined);
    Object.assign(source, { events, fraction });
    if (events) this.begin();
    const all = this.fraction;
    this.onProgress?.({ stage: all === 1 ? 'indexing' : 'reading', fraction: all, events: this.events });
  }
}
