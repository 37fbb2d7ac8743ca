// A rank can come last to a collective only because it had waited for another rank itself.
import type { Nanoseconds } from '../../../../protocol/units.ts';
import type { Encounter } from './encounters.ts';
import type { Grid, GridRow } from './grid.ts';
import type { Peers } from './peers.ts';
import type { Suspect } from './slow-ranks.ts';

export interface Blame {
  waitNs: Nanoseconds;
  heldUp: Set<GridRow>;
}

/**
 * Within a step, a rank that waits takes on the blame of the rank that it waits for, and a rank keeps the suspect with
 * the largest excess. A suspect is charged with the waits for ranks that carry its blame, up to its excess for each
 * rank, and all suspects together up to the time in which the rank does no work. In a pipeline, only a bubble beyond the stage's usual bubble counts.
 */
export function followWaitsBack(
  grid: Grid,
  encounters: Encounter[],
  suspects: Suspect[],
  peersOf: (row: GridRow) => Peers,
): Map<Suspect, Blame> {
  const blames = new Map(suspects.map((suspect) => [suspect, { waitNs: 0, heldUp: new Set<GridRow>() }]));
  const carried = new Map<number, Suspect>();
  const carry = (row: GridRow, step: number, suspect: Suspect) => {
    const cell = grid.cellOf(row, step);
    if ((suspect.excessNs.get(step) ?? 0) > (carried.get(cell)?.excessNs.get(step) ?? 0)) carried.set(cell, suspect);
  };
  for (const suspect of suspects)
    for (const row of suspect.rows) for (const step of suspect.excessNs.keys()) carry(row, step, suspect);
  const chargedNs = new Map(suspects.map((suspect) => [suspect, new Map<number, Nanoseconds>()]));
  const allChargedNs = new Map<number, Nanoseconds>();
  for (const { arrivals, late, isBubble } of encounters) {
    const suspect = carried.get(grid.cellOf(late.row, late.step));
    const [blame, charged] = [suspect && blames.get(suspect), suspect && chargedNs.get(suspect)];
    if (!suspect || !blame || !charged) continue;
    for (const { row, step, waitNs } of arrivals) {
      if (suspect.rows.includes(row)) continue;
      // Whoever shares a collective with a slow link is held up in the transfer, and without a wait.
      if (waitNs || (suspect.cause === 'slow-link' && suspect.rows.includes(late.row))) carry(row, step, suspect);
      const cell = grid.cellOf(row, step);
      const mostNs = Math.min(
        suspect.excessNs.get(step) ?? 0,
        isBubble ? peersOf(row).excess('bubbleNs', row, step) : Number.POSITIVE_INFINITY,
      );
      const lostNs = grid.get('stepNs', row, step) - grid.get('workNs', row, step);
      const ns = Math.min(waitNs, mostNs - (charged.get(cell) ?? 0), lostNs - (allChargedNs.get(cell) ?? 0));
      if (ns <= 0) continue;
      charged.set(cell, (charged.get(cell) ?? 0) + ns);
      allChargedNs.set(cell, (allChargedNs.get(cell) ?? 0) + ns);
      blame.waitNs += ns;
      blame.heldUp.add(row);
    }
  }
  return blames;
}
