// Searches by bisection, so the items that pass must all come first.

export function countWhere<Item>(items: Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function lastWhere<Item>(items: Item[], passes: (item: Item) => boolean): Item | undefined {
  const count = countWhere(items, passes);
  return count ? items[count - 1] : undefined;
}
