// The names by which the advice knows what a program does.

const test = (pattern: RegExp) => (name: string) => pattern.test(name);

/** PyTorch's annotation around the wait for a batch, or the sampled frame in its place. */
export const isLoaderWait = test(/^enumerate\(DataLoader\)#|dataloader\.py\(\d+\): _BaseDataLoaderIter\.__next__$/);

/** In either the annotation or a frame below it. */
export const hasLoaderWorkers = test(/_MultiProcessingDataLoaderIter/);

/** The op inside `.item()` that does the reading. */
export const READS_ONE_VALUE = 'aten::_local_scalar_dense';

/** The ops that need a value from the device on the host, each as the user writes it. */
export const READS_BACK: Record<string, string> = {
  'aten::item': '.item()',
  [READS_ONE_VALUE]: '.item()',
  'aten::is_nonzero': 'an if on a tensor',
  'aten::nonzero': 'nonzero(), or indexing with a mask',
  'aten::masked_select': 'masked_select()',
};

export const isPageableUpload = test(/HtoD \(Pageable/);

export const isCompilation = test(
  /^(dynamo|entire_frame_compile|_compile\.compile_inner \(dynamo_timed\)|compile_fx_backward \(dynamo_timed\)|backend_compile)$/,
);

/** From "Torch-Compiled Region: 3/1": the compiled frame, and how often it was compiled before. */
export const compiledRegion = (name: string): number[] | undefined =>
  /^Torch-Compiled Region: (\d+)\/(\d+)/.exec(name)?.slice(1).map(Number);

/** Dynamo compiles what follows a graph break as a function with such a name. */
export const resumesAfterBreak = (name: string): string | undefined =>
  /torch_dynamo_resume_in_(\w+?_at_\d+)/.exec(name)?.[1];

export const isCollection = test(/^(Python GC|\(garbage collection\)|<built-in function collect>)$/);

export const isDeviceAllocation = test(
  /^((cuda|hip)(Malloc|Free)|cuMem(Alloc|Free)(_v2)?|aclrt(Malloc|Free)(Align32)?)$/,
);

export const isFree = test(/Free/);

/** The ops in which PyTorch's caching allocator asks for memory. */
export const isTensorAllocation = test(/^aten::(empty|empty_strided|resize_)$/);

/** The optimiser's class, from its annotation. */
export const optimiserOf = (name: string): string | undefined => /^Optimizer\.step#(\w+)\.step$/.exec(name)?.[1];

/** Adagrad takes `fused=True` too, but in most releases only on a CPU. */
export const canBeFused = test(/^(Adam|AdamW|SGD)$/);

export const isFusedStep = test(/^aten::_fused_/);

/** Whether a kernel's name shows that it multiplies FP32 on the plain cores. */
export const isPlainFp32Product = (kernel: string): boolean =>
  /_sgemm_|^sgemm|simt_sgemm|_ffma_|_scudnn_|gemmSN|^Cijk_A[a-z]+_B[a-z]+_SB?_/.test(kernel) &&
  !/tf32|xf32|_S_MX_|tensor/i.test(kernel);

/** NVIDIA's libraries name a kernel for the oldest architecture that runs it. Volta brought FP16 matrix units, and Ampere TF32. */
export const fasterTypeOf = (kernel: string): 'tf32' | 'fp16' | undefined =>
  /^ampere_|(^|_)sm(8\d|9\d|1\d\d)_|cutlass_80_/.test(kernel)
    ? 'tf32'
    : kernel.startsWith('volta_')
      ? 'fp16'
      : undefined;

/** A frame in which Python imports a module or shuts down, which it does once. */
export const isOneOff = test(/<frozen importlib\._bootstrap>\(\d+\): _find_and_load$|(^|: )Py_Finalize(Ex)?$/);

/** In such a slice, the program waits for a batch that a worker makes at its own pace. */
export const awaitsWorker = test(/_MultiProcessingDataLoaderIter\.(__next__|_next_data)/);

/** A call that asks whether device work has ended. */
export const isPoll = test(/^((cuda|cu|hip)(Event|Stream)Query|clGetEventInfo|zeEventQueryStatus|urEventGetInfo)$/);
