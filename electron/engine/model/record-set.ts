import { Int32Column } from './columns.ts';

/** No event that has a phase is shorter than this. */
const BYTES_PER_BIT = 8;

/** Records of a source, by where they start. Only the stretches of the file that have one take memory. */
export class RecordSet {
  private readonly words = new Int32Column();

  add(record: number): void {
    const bit = Math.floor(record / BYTES_PER_BIT);
    const word = Math.floor(bit / 32);
    this.words.set(word, this.words.get(word) | (1 << bit));
  }

  has(record: number): boolean {
    const bit = Math.floor(record / BYTES_PER_BIT);
    return (this.words.get(Math.floor(bit / 32)) & (1 << bit)) !== 0;
  }
}
