const SAMPLE_SIZE = 1024;

/** Places in a sorted sample. The median is very likely between the first two, and the p99 above the third. */
const BOUND_PLACES = [448, 576, 990];

export interface Distribution {
  sum: number;
  median: number;
  /** The nearest rank: the least value that 99 % of all do not exceed. */
  p99: number;
  max: number;
}

/**
 * Exact. Of many values, only those that a sample puts near a rank get a closer look.
 * It may reorder them, and works in `space`, which has room for twice as many.
 */
export function distributionOf(values: Float64Array, space: Float64Array): Distribution {
  const { length } = values;
  const medianRank = (length - 1) / 2;
  const p99Rank = Math.ceil((length * 99) / 100) - 1;
  const { sum, middle, belowMiddle, top } = sift(values, space, length < 4 * SAMPLE_SIZE ? [] : sampleBounds(values));

  const hasMedian = medianRank >= belowMiddle && medianRank <= belowMiddle + middle.length - 1;
  const median = hasMedian ? selectBetween(middle, medianRank - belowMiddle) : selectBetween(values, medianRank);
  const highest = length - top.length <= p99Rank ? top : values;
  const p99 = select(highest, p99Rank - (length - highest.length));
  return { sum, median, p99, max: select(highest.subarray(p99Rank - length), length - p99Rank - 1) };
}

function sampleBounds(values: Float64Array): number[] {
  const sample = new Float64Array(SAMPLE_SIZE).map(() => randomIn(values, 0, values.length - 1)).sort();
  return BOUND_PLACES.map((place) => sample[place] ?? 0);
}

const randomIn = (values: Float64Array, low: number, high: number) =>
  values[low + Math.floor(Math.random() * (high - low + 1))] ?? 0;

/** No branch here depends on a value, so none is mispredicted. */
function sift(
  values: Float64Array,
  space: Float64Array,
  [low = Number.NaN, high = Number.NaN, least = Number.NaN]: number[],
) {
  const middle = space.subarray(0, values.length);
  const top = space.subarray(values.length);
  let sum = 0;
  let belowMiddle = 0;
  let inMiddle = 0;
  let inTop = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0;
    sum += value;
    middle[inMiddle] = value;
    top[inTop] = value;
    belowMiddle += +(value < low);
    inMiddle += +(value >= low) & +(value <= high);
    inTop += +(value >= least);
  }
  return { sum, middle: middle.subarray(0, inMiddle), belowMiddle, top: top.subarray(0, inTop) };
}

/** A rank that ends in .5 gives the mean of two. */
function selectBetween(values: Float64Array, rank: number): number {
  const lower = select(values, Math.floor(rank));
  return Number.isInteger(rank) ? lower : (lower + select(values.subarray(Math.ceil(rank)), 0)) / 2;
}

/** The value ends up at its rank, with nothing larger before it or smaller after. */
function select(values: Float64Array, rank: number): number {
  for (let low = 0, high = values.length - 1; low < high; ) {
    // A random pivot keeps this linear on durations that rise, fall or repeat.
    const pivot = randomIn(values, low, high);
    let left = low;
    let right = high;
    while (left <= right) {
      while ((values[left] ?? pivot) < pivot) left++;
      while ((values[right] ?? pivot) > pivot) right--;
      if (left > right) break;
      const value = values[left] ?? 0;
      values[left++] = values[right] ?? 0;
      values[right--] = value;
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else break;
  }
  return values[rank] ?? 0;
}
