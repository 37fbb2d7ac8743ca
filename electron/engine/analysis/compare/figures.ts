// The figures that declared analyses offer for a comparison.

import type { ComparedFigures } from '../../../protocol/comparison.ts';
import type { Listing } from '../groups.ts';
import { ANALYSES } from '../registry.ts';

const MAX_ROWS = 200;

/** `listingOf` runs an analysis. Rows with one name, as on two models of device, give the first one's figure. */
export async function comparedFigures(listingOf: (name: string) => Promise<Listing>): Promise<ComparedFigures[]> {
  const all = [];
  for (const { name, title, columns, compared = [] } of ANALYSES) {
    const rows = compared.length ? (await listingOf(name)).rows.slice(0, MAX_ROWS) : [];
    for (const { figure, nameOf } of compared) {
      const [, heading = '', type = 'number'] = columns.find(([key]) => key === figure) ?? [];
      const values = new Map<string, number>();
      for (const { fields } of rows) {
        const [own, value] = [nameOf(fields), Number(fields[figure])];
        if (own && value > 0 && !values.has(own)) values.set(own, value);
      }
      all.push({ key: `${name}.${figure}`, title: `${title}: ${heading}`, type, values: [...values] });
    }
  }
  return all;
}
