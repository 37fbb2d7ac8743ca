import { describeError } from '../engine/model/trace-error.ts';

/** Makes any failure of `work` one line that names the file and the cause. */
export async function blaming<Result>(path: string, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    throw new Error(`${path}: ${describeError(error)}`, { cause: error });
  }
}
