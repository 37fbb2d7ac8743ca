const BYTES_A_LINE = 16;

export interface Lines {
  isText: boolean;
  count: number;
  /** Its number or offset, and its text. */
  at(index: number): [string, string];
  /** Where the kernel is defined, or -1. */
  kernelAt: number;
}

/** Text by its lines, and anything else as a hex dump. Runtimes end text with NUL. */
export function linesOf(bytes: Uint8Array, kernel: string): Lines {
  const end = bytes.indexOf(0);
  if (end < 0 || end === bytes.length - 1) {
    const text = new TextDecoder().decode(bytes.subarray(0, end < 0 ? undefined : end));
    const lines = text.split(/\r?\n/);
    const isDefinition = (line: string) => /\b(?:void|entry)\s+(\w+)/.exec(line)?.[1] === kernel;
    return {
      isText: true,
      count: lines.length,
      at: (index) => [String(index + 1), lines[index] ?? ''],
      kernelAt: lines.findIndex(isDefinition),
    };
  }
  const hex = (value: number, digits: number) => value.toString(16).padStart(digits, '0');
  const at = (index: number): [string, string] => {
    const line = [...bytes.subarray(index * BYTES_A_LINE, (index + 1) * BYTES_A_LINE)];
    const digits = line.map((byte) => hex(byte, 2)).join(' ');
    const characters = String.fromCharCode(...line).replace(/[^ -~]/g, '.');
    return [hex(index * BYTES_A_LINE, 6), `${digits.padEnd(3 * BYTES_A_LINE)} ${characters}`];
  };
  return { isText: false, count: Math.ceil(bytes.length / BYTES_A_LINE), at, kernelAt: -1 };
}
