import { itemAt, NONE } from '../../model/columns.ts';
import type { LinkId } from '../../model/tables.ts';
import type { TraceBuilder } from '../builder.ts';
import type { Block } from './rows.ts';

/** One of a block's dictionaries, whose pairs of strings are turned into something on first use. */
class Lookup<Value> {
  private readonly values: (Value | undefined)[];

  constructor(
    private readonly pairs: string[],
    private readonly make: (first: string, second: string) => Value,
  ) {
    this.values = new Array(pairs.length / 2).fill(undefined);
  }

  get(index: number): Value {
    return this.values[index] ?? this.add(index);
  }

  /** Replaces each index in a column by the number of its value. */
  translate(column: Int32Array, numberOf: (value: Value) => number): Int32Array {
    const numbers = new Int32Array(this.values.length);
    markUsed(column, numbers);
    numbers.forEach((isUsed, index) => {
      if (isUsed) numbers[index] = numberOf(this.get(index));
    });
    replaceAll(column, numbers);
    return column;
  }

  private add(index: number): Value {
    const value = this.make(itemAt(this.pairs, index * 2), itemAt(this.pairs, index * 2 + 1));
    this.values[index] = value;
    return value;
  }
}

function markUsed(column: Int32Array, used: Int32Array): void {
  for (let row = 0; row < column.length; row++) used[column[row] ?? 0] = 1;
}

function replaceAll(column: Int32Array, numbers: Int32Array): void {
  for (let row = 0; row < column.length; row++) column[row] = numbers[column[row] ?? 0] ?? 0;
}

export type Dictionaries = ReturnType<typeof readDictionaries>;

/** What the numbers in a block's columns stand for. */
export function readDictionaries(builder: TraceBuilder, { scan }: Block) {
  const labels: string[] = JSON.parse(scan.labels);
  const words: string[] = JSON.parse(scan.words);
  const wordIds = new Lookup(words, (id, scope) => builder.wordId(scope ? `${scope}\0${id}` : id));
  const linkId = (id: number): LinkId => (id >= NONE ? id : wordIds.get(-2 - id));
  return {
    threads: new Lookup(JSON.parse(scan.threads), (pid, tid) => builder.thread(pid || '0', tid || '0')),
    names: new Lookup(labels, (category, name) => ({ category, name })),
    sliceLabels: new Lookup(labels, (category, name) => builder.sliceLabel(category, name)),
    plainLabels: new Lookup(labels, (category, name) => builder.plainLabel(category, name)),
    instantLabels: new Lookup(labels, (category, name) => builder.instantLabel(category, name)),
    flowScopes: new Lookup(labels, (category) => builder.flowScope(`global ${category}`)),
    args: new Lookup(words, (key, value): [string, string] => [key, value]),
    linkId,
    linkIds: (column: Int32Array) => (words.length ? column.map(linkId) : column),
  };
}
