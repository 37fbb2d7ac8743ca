import type { Alignment, Drift } from '../../../protocol/sources.ts';
import type { Nanoseconds } from '../../../protocol/units.ts';
import type { Source } from '../../model/source.ts';
import { findDrift, placed } from './clock-drift.ts';
import { findSkew, findSkewOfPasses, type Skew } from './clock-skew.ts';
import { type Collective, Neighbours, PartnerIndex } from './collectives.ts';

/** A fit takes some milliseconds. */
const MAX_COMPARED = 16;

type Fit = Skew & { drift?: Drift };

interface Placed {
  source: Source;
  shiftNs: Nanoseconds;
  alignment: Alignment;
}

/** Fits the clocks of sources, one after another, to the collectives of the sources before. */
export class ClockFitter {
  private readonly earlier = new PartnerIndex<Placed>();
  private readonly neighbours = new Neighbours<Placed>();
  private readonly byHost = new Map<string, Placed>();

  /** Each source's collectives, in its own times. */
  constructor(private readonly collectives: Map<Source, Collective[]>) {}

  /** `shiftNs` and `offsetNs` say where the source is before the fit. Nothing if no collectives end together. */
  fit(source: Source, shiftNs: Nanoseconds, offsetNs: bigint): Alignment | undefined {
    const housemate = source.host === undefined ? undefined : this.byHost.get(source.host);
    if (housemate) return onSameClock(source, housemate);
    const [own, passed] = [this.of(source, false), this.of(source, true)];
    const fits: Fit[] = [];
    // Without process groups, a pipeline's ranks of other stages fit too, but loosely.
    const isUnsure = own.some(({ kind, group }) => kind === 'send and receive' && group === undefined);
    const partners = own.length ? this.earlier.partnersOf(own) : [];
    for (const partner of isUnsure ? partners.slice(-MAX_COMPARED) : partners) {
      const theirs = this.placedOf(partner, false);
      const skew = findSkew({ collectives: theirs, moveNs: 0 }, { collectives: own, moveNs: shiftNs });
      const sloped = findDrift(theirs, own, shiftNs + (skew?.offsetNs ?? 0));
      const fit = sloped ? { ...sloped, offsetNs: sloped.offsetNs + (skew?.offsetNs ?? 0) } : skew;
      if (fit && fits.push(fit) && !isUnsure) break;
    }
    for (const partner of fits.length ? [] : this.neighbours.before(passed)) {
      const theirs = { collectives: this.placedOf(partner, true), moveNs: 0 };
      const fit = findSkewOfPasses(theirs, { collectives: passed, moveNs: shiftNs });
      if (fit) fits.push(fit);
    }
    const [best] = fits.sort((a, b) => a.spreadNs - b.spreadNs);
    if (!best) return undefined;
    const { matched, spreadNs, drift } = best;
    return { method: 'collectives', offsetNs: String(offsetNs + BigInt(best.offsetNs)), matched, spreadNs, drift };
  }

  private of(source: Source, arePassedOn: boolean): Collective[] {
    return (this.collectives.get(source) ?? []).filter(({ isPassedOn = false }) => isPassedOn === arePassedOn);
  }

  private placedOf({ source, shiftNs, alignment }: Placed, arePassedOn: boolean): Collective[] {
    return placed(this.of(source, arePassedOn), shiftNs, alignment.drift);
  }

  place(source: Source, shiftNs: Nanoseconds, alignment: Alignment): void {
    const one = { source, shiftNs, alignment };
    this.earlier.add(one, this.of(source, false));
    this.neighbours.add(one, this.of(source, true));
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
