import { itemAt, NONE } from '../../model/columns.ts';
import { append, remember } from '../remember.ts';

/** A frame of a snapshot, with its number among those that say something, or NONE. */
export class Frame {
  constructor(readonly id: number) {}
}

const NO_FRAME = new Frame(NONE);

/** The C++ frames that name an op. The backward pass has no Python frames. */
const NATIVE_OP =
  /^at::_ops::(\w+?)(?:_(?:Tensor|Scalar|default|memory_format|dim\w*|int|out))?::call\b|^torch::autograd::generated::(\w+)::apply\(/;

/** Plain data. Stack 0 is empty. */
export interface StoredStacks {
  /** A Python frame as PyTorch's profiler names it, or the name of an op. */
  frames: string[];
  /** The frames of each stack, innermost first. */
  stacks: Int32Array[];
}

/** A snapshot has a list of a hundred frames for each allocation, and few of the lists differ. */
export class Stacks implements StoredStacks {
  readonly frames: string[] = [];
  readonly stacks: Int32Array[] = [new Int32Array()];
  private readonly byText = new Map<string, Frame>();
  private readonly byHash = new Map<number, number[]>();
  private ids = new Int32Array(1024);

  frameOf(file: string, line: unknown, name: string): Frame {
    const [, op, node] = NATIVE_OP.exec(name) ?? [];
    const text = op
      ? `aten::${op}`
      : (node ?? (/\.(py|ipynb)$|^<[\w -]+>$/.test(file) ? `${file}(${line}): ${name}` : ''));
    return text ? remember(this.byText, text, () => new Frame(this.frames.push(text) - 1)) : NO_FRAME;
  }

  /** It puts the stack's number in place of the list's frames, since other entries can refer to the same list. */
  stackOf(list: unknown): number {
    if (!Array.isArray(list) || !list.length) return 0;
    if (list.length === 1 && typeof list[0] === 'number') return this.stacks[list[0]] ? list[0] : 0;
    if (list.length > this.ids.length) this.ids = new Int32Array(list.length);
    const { ids } = this;
    let [count, hash] = [0, 0];
    for (const frame of list) {
      if (!(frame instanceof Frame) || frame.id === NONE) continue;
      ids[count++] = frame.id;
      hash = (Math.imul(hash, 31) + frame.id + 1) & 0x3fffffff;
    }
    const alike = this.byHash.get(hash) ?? remember(this.byHash, hash, () => []);
    const isSame = (stack: number) =>
      itemAt(this.stacks, stack).length === count && itemAt(this.stacks, stack).every((id, at) => id === ids[at]);
    const stack = alike.find(isSame) ?? append(alike, () => this.stacks.push(ids.slice(0, count)) - 1);
    list.length = 0;
    list.push(stack);
    return stack;
  }
}

const isPython = (text: string) => text.includes('): ');

/** The outermost op that the innermost Python frame called, and the Python frames. */
export function describeStack({ frames, stacks }: StoredStacks, stack: number): { op?: string; lines: string } {
  const texts = Array.from(stacks[stack] ?? [], (id) => itemAt(frames, id));
  const firstPython = texts.findIndex(isPython);
  return {
    op: texts.slice(0, firstPython < 0 ? undefined : firstPython).at(-1),
    lines: texts.filter(isPython).join('\n'),
  };
}
