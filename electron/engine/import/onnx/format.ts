import { chromeArgs } from '../chrome/read-args.ts';
import type { Format } from '../format.ts';
import { POSITIONS_PER_BYTE } from '../split-positions.ts';

/** Chrome JSON in which streams, ops and their links are only in args. */
export const onnxRuntime: Format = {
  name: 'ONNX Runtime',
  recognises({ head }) {
    const text = new TextDecoder().decode(head);
    return (
      /^\s*\[/.test(text) &&
      /"cat"\s*:\s*"(Session|Node)"/.test(text) &&
      /"(model_run|session_initialization|[^"]*_kernel_time)"/.test(text)
    );
  },
  async reopen(input) {
    input.argsReader = () => {
      const read = chromeArgs(input.file.bytes);
      return (position) => read(Math.floor(position / POSITIONS_PER_BYTE));
    };
  },
  async *read(input, builder, { chunkBytes }) {
    await onnxRuntime.reopen(input);
    yield* (await import('./read-profile.ts')).readProfile(input, builder, chunkBytes);
  },
};
