import type { Classification } from '../dialects/dialect.ts';
import { Label, type Trace } from '../model/trace.ts';
import { remember } from './remember.ts';

/** Labels by name. With a million of them, a Map takes five times as long, since it keeps no hashes beside its keys. */
class NameTable {
  /** Each slot is a hash, and one more than a label's id. */
  private slots = new Int32Array(2 * 16);
  private count = 0;

  /** The slot that has the name, or else the free one for it. */
  slotOf(name: string, labels: Label[]): number {
    let hash = 0;
    for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x9e3779b1) ^ (hash >>> 15);
    const { slots } = this;
    let slot = firstSlot(hash, slots);
    while (slots[slot + 1] && !(slots[slot] === hash && labels[this.idAt(slot)]?.name === name))
      slot = (slot + 2) & (slots.length - 1);
    slots[slot] = hash;
    return slot;
  }

  idAt(slot: number): number {
    return (this.slots[slot + 1] ?? 0) - 1;
  }

  fill(slot: number, id: number): void {
    const old = this.slots;
    old[slot + 1] = id + 1;
    if (4 * ++this.count < old.length) return;
    const slots = new Int32Array(4 * old.length);
    for (let from = 0; from < old.length; from += 2) {
      if (!old[from + 1]) continue;
      let to = firstSlot(old[from] ?? 0, slots);
      while (slots[to + 1]) to = (to + 2) & (slots.length - 1);
      [slots[to], slots[to + 1]] = [old[from] ?? 0, old[from + 1] ?? 0];
    }
    this.slots = slots;
  }
}

/** The high bits are the well mixed ones. */
const firstSlot = (hash: number, slots: Int32Array) => (hash >>> Math.clz32(slots.length - 1)) & ~1;

const newTable = () => new NameTable();
const newTables = () => new Map<string, NameTable>();

/** The labels of one trace, which all its sources share. */
export class Labels {
  private readonly byKind = new Map<string, Map<string, NameTable>>();

  constructor(private readonly trace: Trace) {}

  /** Each `kind` must always come with the same classifier. */
  find(
    kind: string,
    category: string,
    name: string,
    classify: (category: string, name: string) => Classification,
  ): Label {
    const { labels } = this.trace;
    const names = remember(remember(this.byKind, kind, newTables), category, newTable);
    const slot = names.slotOf(name, labels);
    if (names.idAt(slot) >= 0) return labels[names.idAt(slot)] as Label;
    const { role, level = 0, isRedundant = false } = classify(category, name);
    const label = new Label(labels.length, category, name, role, level, isRedundant);
    labels.push(label);
    names.fill(slot, label.id);
    return label;
  }
}
