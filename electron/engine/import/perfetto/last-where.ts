/** By bisection, so the items that pass must all come first. */
export function lastWhere<Item>(items: Item[], passes: (item: Item) => boolean): Item | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low ? items[low - 1] : undefined;
}
