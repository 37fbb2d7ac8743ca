/** Of two in the middle, the larger. 0 for no values. */
export const median = (values: ArrayLike<number>): number => Float64Array.from(values).sort()[values.length >> 1] ?? 0;

/** Of two in the middle, the smaller, so that the slower of two ranks stands out. */
export const lowMedian = (values: ArrayLike<number>): number =>
  Float64Array.from(values).sort()[(values.length - 1) >> 1] ?? 0;
