import { remember } from '../../import/remember.ts';
import type { Party } from './parties.ts';

/** Sets of parties, which only ever merge. */
class Sets {
  private readonly parents = new Map<Party, Party>();

  rootOf(party: Party): Party {
    let root = party;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) root = parent;
    if (root !== party) this.parents.set(party, root);
    return root;
  }

  join(parties: Set<Party>): void {
    const [first, ...others] = this.rootsOf(parties);
    for (const root of others) this.parents.set(root, first as Party);
  }

  rootsOf(parties: Set<Party>): Set<Party> {
    return new Set(Array.from(parties, (party) => this.rootOf(party)));
  }
}

/**
 * Each party's stage, numbered from 0 in the order of the ranks. Empty for a job without a pipeline. A process group
 * that mostly sends and receives is a pipeline. Any other group joins ranks of one stage, unless the group holds two
 * ranks of one pipeline, as the group of all ranks does.
 */
export function findStages(parties: Party[]): Map<Party, number> {
  const groups = new Map<string, { members: Set<Party>; passes: number; others: number }>();
  for (const party of parties)
    for (const one of party.collectives) {
      if (one.group === undefined) continue;
      const group = remember(groups, one.group, () => ({ members: new Set<Party>(), passes: 0, others: 0 }));
      group.members.add(party);
      group[one.isPassedOn ? 'passes' : 'others']++;
    }
  const chains = [...groups.values()].filter(({ members, passes, others }) => members.size > 1 && passes > others);
  if (!chains.length) return new Map();
  const [pipelines, stages] = [new Sets(), new Sets()];
  for (const { members } of chains) pipelines.join(members);
  for (const { members } of groups.values()) if (pipelines.rootsOf(members).size === members.size) stages.join(members);
  const numbers = new Map<Party, number>();
  return new Map(parties.map((party) => [party, remember(numbers, stages.rootOf(party), () => numbers.size)]));
}
