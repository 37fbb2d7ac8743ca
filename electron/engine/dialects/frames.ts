// What the frames of sampled stacks say. A frame is named as PyTorch names Python's, "src/load.c(12): decode", or by
// its function alone. Its category is the program or library that it is in, or "python".
import { isBoilerplate, isOwnFrame } from './names.ts';

export interface FramePlace {
  func: string;
  file?: string;
  line?: number;
}

export const frameName = ({ func, file, line = 0 }: FramePlace): string => (file ? `${file}(${line}): ${func}` : func);

export function placeOfFrame(name: string): FramePlace {
  const found = /\((\d+)\): /.exec(name);
  if (!found?.index) return { func: name };
  return { func: name.slice(found.index + found[0].length), file: name.slice(0, found.index), line: Number(found[1]) };
}

const WAITING_FRAMES = [
  'threading.py wait',
  'threading.py join',
  'threading.py _wait_for_tstate_lock',
  'selectors.py select',
  'connection.py _recv',
  'pool.py _handle_tasks',
  'popen_fork.py poll',
  'subprocess.py _try_wait',
  'socket.py accept',
];

/** Whether a frame of Python's library, as the innermost, means that its thread is blocked. */
export function isWaitingFrame(name: string): boolean {
  const { func, file = '' } = placeOfFrame(name);
  return WAITING_FRAMES.includes(`${file.split(/[/\\]/).at(-1)} ${func}`);
}

/** The name without its line, which all frames of one function share. */
export const withoutLine = (name: string): string => frameName({ ...placeOfFrame(name), line: 0 });

/** Such as "decode (load.c:12)". A C++ function goes without its parameters and template arguments. */
export function readableFrame(name: string): string {
  const { func, file, line } = placeOfFrame(name);
  const parts = file?.split(/[/\\]/) ?? [];
  const place = parts.slice(parts.at(-1) === '__init__.py' ? -2 : -1).join('/');
  return file ? `${bareFunction(func)} (${place}${line ? `:${line}` : ''})` : bareFunction(func);
}

function bareFunction(func: string): string {
  if (!/^[^(<].*\)( const)?( &&?)?$/.test(func)) return func;
  let bare = func.replaceAll('(anonymous namespace)::', '');
  for (let last = ''; bare !== last; )
    [last, bare] = [bare, bare.replace(/(?<!operator<?)<[^<>]*>|(?<!operator)\([^()]*\)/g, '')];
  return bare.replace(/ const| &&?$/g, '').replace(/^[\w:*& ]* (?<!operator )/, '') || func;
}

const STARTS =
  /^_*(start|libc_start_(call_)?main(_impl)?|start_thread|clone3?|GI___clone3?|execute_native_thread_routine)$/;

export const startsThread = (name: string): boolean => STARTS.test(placeOfFrame(name).func);

/** Whether a frame only starts a thread or passes a call on. */
export function passesOn(name: string): boolean {
  const place = placeOfFrame(name);
  return STARTS.test(place.func) || isBoilerplate(frameName({ ...place, func: place.func.split('.').at(-1) ?? '' }));
}

const SYSTEM_BINARY =
  /^\/(usr\/)?(s?bin|lib\w*)\/|^\/opt\/|^\/usr\/local\/cuda|\/lib\/python[\d.]+t?\/|\/libwarpline[^/]*$|\/bin\/python[\d.]*t?$|^\[/;
const SYSTEM_SOURCE = /^\/usr\/(include|lib)\/|\/include\/c\+\+\//;

/** 2 for a frame in the user's own code, 1 for a frame that may be, and 0 for a frame of a framework or the system. */
export function ownness(binary: string, name: string): number {
  const { file, func } = placeOfFrame(name);
  if (/<(genexpr|(list|set|dict)comp)>$/.test(func)) return 0;
  if (file && /\.(py|ipynb)$/.test(file)) return isOwnFrame(name) ? (/-packages\//.test(file) ? 1 : 2) : 0;
  if (binary === 'python') return Number(file === '<string>' || file === '<stdin>');
  if (func.startsWith('(') || passesOn(name) || SYSTEM_BINARY.test(binary) || SYSTEM_SOURCE.test(file ?? '')) return 0;
  if (!/\.so(\.|$)/.test(binary)) return 2;
  return file ? (/\/lib(64)?\//.test(binary) ? 1 : 2) : 0;
}

/** A forked worker has its parent's frames around this frame, which say nothing of what the worker does. */
export const startsWorker = (name: string): boolean =>
  /multiprocessing\/process\.py\(\d+\): (\w+\.)?_bootstrap$/.test(name);

/** Whether PyTorch's DataLoader makes a batch below this frame. */
export const fetchesBatch = (name: string): boolean => /torch\/utils\/data\/_utils\/fetch\.py\(/.test(name);

export const COLLECTION_FRAME = '(garbage collection)';
