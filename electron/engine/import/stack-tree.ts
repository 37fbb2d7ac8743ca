import type { SampleWriter, Stack } from './sample-writer.ts';

interface Branch<Frame> {
  stack?: Stack;
  callees?: Map<Frame, Branch<Frame>>;
}

/** For files that spell out each sample's stack. Equal stacks get one object. */
export class StackTree<Frame> {
  private readonly root: Branch<Frame> = {};

  constructor(
    private readonly writer: SampleWriter,
    private readonly describe: (frame: Frame) => [name: string, binary: string],
  ) {}

  /** The frames come outermost first. */
  find(frames: Frame[]): Stack | undefined {
    let branch = this.root;
    for (const frame of frames) {
      branch.callees ??= new Map();
      const known = branch.callees.get(frame);
      const next = known ?? { stack: this.writer.stack(branch.stack, ...this.describe(frame)) };
      if (!known) branch.callees.set(frame, next);
      branch = next;
    }
    return branch.stack;
  }
}
