// An op's inputs, as PyTorch's profiler records them with record_shapes=True.

export interface Tensor {
  dims: number[];
  /** Such as bf16. */
  type: string;
  elementBytes: number;
  /** How many elements are stored. A dimension that is broadcast counts once. */
  stored: number;
}

/** By the names of the C++ types, which differ between compilers. */
const TYPES: [name: RegExp, type: string, bytes: number][] = [
  [/^(c10::)?BFloat16$/, 'bf16', 2],
  [/^(c10::)?Half$/, 'fp16', 2],
  [/^[Ff]loat$/, 'fp32', 4],
  [/^[Dd]ouble$/, 'fp64', 8],
  [/^(c10::)?Float8_/, 'fp8', 1],
  // Each element holds two values.
  [/^(c10::)?Float4_/, 'fp4', 1],
  [/^(signed char|Char)$/, 'int8', 1],
  [/^(unsigned char|Byte)$/, 'uint8', 1],
  [/^[Bb]ool$/, 'bool', 1],
  [/^(short( int)?|Short)$/, 'int16', 2],
  [/^[Ii]nt$/, 'int32', 4],
  [/^(long( long)?( int)?|__int64|Long)$/, 'int64', 8],
];

/** Nothing for what is no tensor, or has a type that is not listed. */
export function elementType(name: string): Pick<Tensor, 'type' | 'elementBytes'> | undefined {
  const [, type, elementBytes = 0] = TYPES.find(([pattern]) => pattern.test(name)) ?? [];
  return type ? { type, elementBytes } : undefined;
}

export const product = (numbers: number[]): number => numbers.reduce((all, one) => all * one, 1);

export const sizeInBytes = ({ stored, elementBytes }: Tensor): number => stored * elementBytes;

const isSizes = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0);

/** A JSON list or, as Ascend's build writes it, items with semicolons between. */
function listIn(text = '', itemOf: (item: string) => unknown = (item) => item): unknown[] {
  if (!text.startsWith('[')) return text ? text.split(';').map((item) => itemOf(item.trim())) : [];
  try {
    return JSON.parse(text);
  } catch {
    return [];
  }
}

export class OpInputs {
  private readonly dims: unknown[];
  private readonly types: unknown[];
  private readonly values: unknown[];
  private readonly strides: unknown[];

  constructor(args: ReadonlyMap<string, string>) {
    this.dims = listIn(args.get('Input Dims'), (item) => (item ? item.split(',').map(Number) : []));
    this.types = listIn(args.get('Input type'));
    this.values = listIn(args.get('Concrete Inputs'));
    this.strides = listIn(args.get('Input Strides'));
  }

  tensor(at: number): Tensor | undefined {
    const [dims, strides, type] = [this.dims[at], this.strides[at], elementType(String(this.types[at]))];
    if (!type || !isSizes(dims)) return undefined;
    // A sparse tensor has no strides, and the number of its values is not recorded.
    if (dims.length && isSizes(strides) && !strides.length) return undefined;
    const stored = product(dims.filter((size, axis) => !size || !isSizes(strides) || strides[axis] !== 0));
    return { dims, ...type, stored };
  }

  /** The tensors among the first `count` inputs. */
  tensors(count = this.dims.length): Tensor[] {
    return this.dims.slice(0, count).flatMap((_, at) => this.tensor(at) ?? []);
  }

  /** Nothing if the value is not recorded, as in older versions of PyTorch. */
  flag(at: number): boolean | undefined {
    return this.flags(at)?.[0];
  }

  flags(at: number): boolean[] | undefined {
    return this.text(at)
      .match(/True|False/g)
      ?.map((word) => word === 'True');
  }

  number(at: number): number | undefined {
    return this.numbers(at)?.[0];
  }

  /** A list of whole numbers, or one. */
  numbers(at: number): number[] | undefined {
    const text = this.text(at);
    return /^(\[[-\d, ]*\]|-?\d+)$/.test(text) ? (text.match(/-?\d+/g) ?? []).map(Number) : undefined;
  }

  /** The whole numbers among all inputs. */
  allNumbers(): number[] {
    return this.values.flatMap((_, at) => this.numbers(at) ?? []);
  }

  private text(at: number): string {
    return String(this.values[at] ?? '');
  }
}
