/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/**
 * Prints a measure, and whether it meets its target. A miss fails the run.
 * @param {string} name
 * @param {number} value
 * @param {string} unit
 * @param {{ atLeast?: number, atMost?: number }} [target]
 */
export function report(name, value, unit, { atLeast, atMost } = {}) {
  const isMet = value >= (atLeast ?? value) && value <= (atMost ?? value);
  const target = atLeast === undefined ? atMost !== undefined && `at most ${atMost}` : `at least ${atLeast}`;
  const figure = `${value.toFixed(value < 10 ? 2 : 0).padStart(7)} ${unit.padEnd(5)}`;
  console.log(`  ${name.padEnd(56)}${figure}${target ? `  ${isMet ? 'met' : 'MISSED'}: ${target}` : ''}`);
  if (!isMet) process.exitCode = 1;
}
