// Collectives as a summary stores them. Each step repeats the same few, so columns read several times faster than objects.
import { remember } from '../../import/remember.ts';
import { itemAt } from '../../model/columns.ts';
import type { Collective } from './collectives.ts';

type Template = Pick<Collective, 'kind' | 'row' | 'group' | 'message' | 'isPassedOn'>;

export interface PackedCollectives {
  templates: Template[];
  /** For each collective: its template's place, its slice, its start and its end. */
  numbers: Float64Array;
  keys: (string | undefined)[];
}

const STRIDE = 4;

export function pack(collectives: Collective[]): PackedCollectives {
  const [templates, places] = [[] as Template[], new Map<string, number>()];
  const numbers = collectives.flatMap(({ slice, startNs, endNs, key: _, ...template }) => [
    remember(places, JSON.stringify(template), () => templates.push(template) - 1),
    slice,
    startNs,
    endNs,
  ]);
  return { templates, numbers: Float64Array.from(numbers), keys: collectives.map(({ key }) => key) };
}

export const unpack = ({ templates, numbers, keys }: PackedCollectives): Collective[] =>
  keys.map((key, at) => {
    const numberAt = (field: number) => numbers[STRIDE * at + field] ?? 0;
    const { kind, row, group, message, isPassedOn } = itemAt(templates, numberAt(0));
    return { slice: numberAt(1), startNs: numberAt(2), endNs: numberAt(3), key, kind, row, group, message, isPassedOn };
  });
