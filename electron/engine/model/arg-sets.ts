import { itemAt } from './columns.ts';
import { ArgSetId } from './tables.ts';

/**
 * The distinct args of one source's events. A set is a JSON object as the source spells it, with a control character
 * in place of each id that a column holds. `import/arg-set.ts` reads it.
 */
export class ArgSets {
  /** Whether the args that repeat are in sets by now. See `query/gather-args.ts`. */
  areGathered = false;
  private texts: string[] | WeakRef<string[]> | undefined = [];
  private readStored: (() => string[]) | undefined = undefined;

  /** Makes it read the sets when they are needed, and let go of them afterwards. */
  attach(read: () => string[]): void {
    this.texts = undefined;
    this.readStored = read;
  }

  /** The set with the id `ArgSetId.First` comes first. */
  get all(): string[] {
    const known = this.texts instanceof WeakRef ? this.texts.deref() : this.texts;
    if (known) return known;
    const texts = this.readStored?.() ?? [];
    this.texts = new WeakRef(texts);
    return texts;
  }

  /** Gives the new set's id. */
  add(text: string): number {
    return ArgSetId.First + this.all.push(text) - 1;
  }

  textOf(id: number): string {
    return id === ArgSetId.Empty ? '{}' : itemAt(this.all, id - ArgSetId.First);
  }
}
