import { itemAt } from '../../model/columns.ts';

/** One of a block's dictionaries, whose pairs of strings are turned into something on first use. */
export class Lookup<Value> {
  private pairs: string[] = [];
  private values: (Value | undefined)[] = [];

  constructor(private readonly make: (first: string, second: string) => Value) {}

  reset(pairs: string[]): void {
    this.pairs = pairs;
    this.values = new Array(pairs.length / 2).fill(undefined);
  }

  get(index: number): Value {
    return this.values[index] ?? this.add(index);
  }

  private add(index: number): Value {
    const value = this.make(itemAt(this.pairs, index * 2), itemAt(this.pairs, index * 2 + 1));
    this.values[index] = value;
    return value;
  }
}
