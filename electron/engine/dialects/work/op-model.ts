import type { OpKind } from '../../../protocol/work.ts';
import type { OpInputs } from './inputs.ts';

/** What one call must do, however it is implemented. */
export interface Work {
  /** Missing for a fused kernel, whose arithmetic is not recorded. */
  flops?: number;
  /** Each input is read once, and each output is written once. */
  bytes: number;
  /** The type that it computes in. */
  type: string;
}

export interface OpModel {
  /** Names with spaces between, or a pattern. A name without a namespace is in `aten::`. */
  ops: string | RegExp;
  kind: OpKind;
  isBackward?: boolean;
  /** Nothing if the recorded inputs do not settle it. Without this, the calls only have their kind. */
  work?(inputs: OpInputs): Work | undefined;
}
