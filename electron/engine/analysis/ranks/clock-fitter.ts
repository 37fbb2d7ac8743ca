import type { Alignment } from '../../../protocol/sources.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import type { Source } from '../../model/source.ts';
import { findDrift, placed } from './clock-drift.ts';
import { findSkew } from './clock-skew.ts';
import { type Collective, PartnerIndex } from './collectives.ts';

interface Placed {
  source: Source;
  shiftNs: Nanoseconds;
  alignment: Alignment;
}

/** Fits the clocks of sources, one after another, to the collectives of the sources before. */
export class ClockFitter {
  private readonly earlier = new PartnerIndex<Placed>();
  private readonly byHost = new Map<string, Placed>();

  /** Each source's collectives, in its own times. */
  constructor(private readonly collectives: Map<Source, Collective[]>) {}

  /** `shiftNs` and `offsetNs` say where the source is before the fit. Nothing if no collectives end together. */
  fit(source: Source, shiftNs: Nanoseconds, offsetNs: bigint): Alignment | undefined {
    const neighbour = source.host === undefined ? undefined : this.byHost.get(source.host);
    if (neighbour) return onSameClock(source, neighbour);
    const own = this.collectives.get(source) ?? [];
    // In a pipeline, a rank shares its collectives with its neighbours only.
    for (const partner of this.earlier.partnersOf(own)) {
      const theirs = placed(this.collectives.get(partner.source) ?? [], partner.shiftNs, partner.alignment.drift);
      const skew = findSkew({ collectives: theirs, moveNs: 0 }, { collectives: own, moveNs: shiftNs });
      const sloped = findDrift(theirs, own, shiftNs + (skew?.offsetNs ?? 0));
      const { matched, spreadNs } = sloped ?? skew ?? {};
      if (!matched) continue;
      const fittedNs = offsetNs + BigInt((skew?.offsetNs ?? 0) + (sloped?.offsetNs ?? 0));
      return { method: 'collectives', offsetNs: String(fittedNs), matched, spreadNs, drift: sloped?.drift };
    }
    return undefined;
  }

  place(source: Source, shiftNs: Nanoseconds, alignment: Alignment): void {
    const one = { source, shiftNs, alignment };
    this.earlier.add(one, this.collectives.get(source) ?? []);
    // A typed offset is for one source, and a source that found no fit leaves the search to the next of its host.
    const speaksForHost = alignment.method !== 'typed' && alignment.matched !== 0;
    if (source.host !== undefined && speaksForHost && !this.byHost.has(source.host)) this.byHost.set(source.host, one);
  }
}

/** The ranks of one host read one clock, which is more exact than any fit between them. */
function onSameClock(source: Source, { source: other, alignment }: Placed): Alignment {
  const { drift } = alignment;
  return {
    ...alignment,
    drift: drift && { ...drift, pivotNs: drift.pivotNs + Number(other.originNs - source.originNs) },
  };
}
