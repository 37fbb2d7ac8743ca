// What names say in the traces of any profiler.
import { demangle, isMangled } from './demangle.ts';
import { inferenceStepOf } from './inference.ts';

const ADDRESS = / ?\[0x[\da-f]{6,16}\]|(?: at |[ _@]?)0x[\da-f]{6,16}\b/gi;

/** Ascend numbers each collective, as in hcom_allReduce__271_0_1. */
const COLLECTIVE_NUMBER = /(?<=^hcom_[a-z]+)_+\d+_\d+_\d+$/i;

/** "<lock object at 0x7f22a0>" becomes "<lock object>". */
export const withoutAddresses = (name: string): string =>
  (name.includes('0x') && name.replace(ADDRESS, '').trim()) || name;

/** No frame's name is this long, and the patterns below would be slow on a longer name. */
const MAX_FRAME_LENGTH = 1000;

const BUILT_IN = /^<built-in (?:function (\S+)|method (\S*) of (\S+) object)>$/;

/** Python names these as the owner of a function that belongs to a module. */
const NO_OWNER = /^(type|PyCapsule|pybind11_.*|builtin_function_or_method)$/;

const FOLDERS_OF_SOURCE = /(?<=^|[\s(])\/(?:[^/\s()]+\/)+(?=[^/\s()]+\.(?:py|[cm]?[jt]s|c|cc|cpp|cuh?|h|hpp)\b)/g;

/** A host slice's name as its author would say it: "/src/lib/run.py(12): main" becomes "main (run.py:12)". */
export function readableName(name: string): string {
  if (isMangled(name)) return demangle(name);
  if (name.length > MAX_FRAME_LENGTH || !/[/(<]|0x/.test(name)) return name;
  const bare = withoutAddresses(name);
  const [, own, method, owner = ''] = BUILT_IN.exec(bare) ?? [];
  if (method === '') return 'built-in function';
  if (own ?? method) return own ?? (NO_OWNER.test(owner) ? `${method}` : `${owner.split('.').at(-1)}.${method}`);
  const [, path, line, func] = /^(.+\.py|<[^>]+>)\((\d+)\): (.+)$/.exec(bare) ?? [];
  if (!path) return bare.replace(FOLDERS_OF_SOURCE, '');
  const parts = path.split(/[/\\]/);
  return `${func} (${parts.slice(parts.at(-1) === '__init__.py' ? -2 : -1).join('/')}:${line})`;
}

/** Each is a file, and the functions in it that only pass a call on. */
const BOILERPLATE = [
  'torch/nn/modules/module.py (_wrapped_call_impl|_call_impl|inner)',
  'torch/nn/modules/\\w+.py (forward|_conv_forward)',
  'torch/_ops.py __call__',
  'torch/(utils/_contextlib|autograd/grad_mode).py (decorate|generator)_context',
  'torch/amp/autocast_mode.py decorate_autocast',
  'torch/(utils/_device|overrides).py (__torch_function__|handle_torch_function)',
  'torch/(_dynamo/eval_frame|_compile|_jit_internal).py (_?fn|compile_wrapper|inner|__call__)',
  'torch/optim/(optimizer|lr_scheduler).py (wrapper|_use_grad|maybe_fallback)',
  'torch/autograd/function.py apply',
  '(threading|multiprocessing/(process|spawn|popen_fork|context)).py (_bootstrap(_inner)?|run|start|_main|spawn_main|_launch|_Popen|__init__)',
  '(runpy|contextlib).py \\w+',
].map((entry) => new RegExp(`(^|/)${entry.replace('.py ', '\\.py\\(\\d+\\): ')}$`));

/** Whether a Python frame belongs to a framework's way of making calls, and says nothing about the program. */
export const isBoilerplate = (name: string): boolean =>
  name.startsWith('<frozen ') || BOILERPLATE.some((pattern) => pattern.test(name));

/** Without the parts that differ from run to run. */
export function lastingName(name: string): string {
  const step = inferenceStepOf(name);
  return step
    ? `${step.phase ?? 'other'} ${step.level ? 'pass' : 'step'}`
    : withoutAddresses(name).replace(COLLECTIVE_NUMBER, '');
}

/** The class of the module that a frame such as "nn.Module: Linear_3" stands for. */
export const moduleClassOf = (frame: string): string | undefined =>
  frame.startsWith('nn.Module: ') ? frame.slice('nn.Module: '.length).replace(/_\d+$/, '') : undefined;

/** PyTorch's profiler leaves out the folders that are on Python's path. A snapshot has whole paths. */
const FRAMEWORK_FILE =
  /(^|\/)(torch|torch_npu|triton|aiter|torchinductor_[^/]*)\/|\/lib\/python[\d.]+\/(?!site-packages)|^(functools|typing|threading|contextlib|runpy)\.py|^(multiprocessing|concurrent|asyncio)\//;

/** Whether a Python frame is in the program or in its model, and not in the framework that runs them. */
export const isOwnFrame = (frame: string): boolean =>
  frame.length <= MAX_FRAME_LENGTH && /\.(py|ipynb)\(\d+\): /.test(frame) && !FRAMEWORK_FILE.test(frame);

const PYTHON_SLEEP =
  /^<built-in (method (acquire of _thread\.|__enter__ of _(thread|multiprocessing)\.|acquire of _multiprocessing\.|poll of select\.|get of _queue\.|_accept of )|function (sleep|select|waitpid)>)|^threading\.py\(\d+\): (wait|join|_wait_for_tstate_lock)$|^selectors\.py\(\d+\): select$/;
const SYSTEM_SLEEP =
  /^(pthread_(cond_(timed|clock)?wait|join)|sem_(timed|clock)?wait|p?poll|p?select|epoll_p?wait|futex|(u|nano|clock_nano)?sleep|accept4?|wait(pid|4)|sig(timed)?wait(info)?)$/;

/** Whether a thread does nothing while this slice is its innermost: a Python frame, or a call that Nsight traces. */
export const isSleep = (name: string): boolean => PYTHON_SLEEP.test(name) || SYSTEM_SLEEP.test(name);

/** Whether a process's label names a device, as PyTorch, Ascend and recordings do. */
export const isDeviceLabel = (label: string): boolean => /^(GPU|TPU|XPU|NPU|DPU|Device) \d+$/.test(label);

/**
 * Whether a pid's host threads are no program's. A pid that is a word holds a profiler's notes, such as PyTorch's
 * "Spans". PyTorch files the Python threads that it cannot place under pid 0, which is also the first GPU's.
 */
export const holdsLeftovers = (pid: string, isAlsoDevice: boolean): boolean =>
  !/^-?\d+$/.test(pid) || (pid === '0' && isAlsoDevice);
