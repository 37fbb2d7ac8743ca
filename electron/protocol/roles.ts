/** What a slice is, whatever its vendor calls it. A dialect gives each slice one. */
export enum Role {
  Other = 0,
  Step = 1,
  Annotation = 2,
  PythonFunction = 3,
  FrameworkOp = 4,
  ApiCall = 5,
  BlockingCall = 6,
  Kernel = 7,
  Communication = 8,
  Copy = 9,
  Fill = 10,
  DeviceWait = 11,
  /** Computed by the profiler from other slices, so not work of its own. */
  Derived = 12,
  Instant = 13,
  /** Puts a request on a queue between host threads, or takes it off and runs it. A flow joins the two. */
  Handoff = 14,
  /** A function, for as long as a thread's samples have it in their stacks. */
  Frame = 15,
  /** One sample, below the innermost frame of its stack. */
  Sample = 16,
  /** A time in which a thread runs, waits for a core or sleeps. */
  ThreadState = 17,
}

export const ROLE_NAMES: Record<Role, string> = {
  [Role.Other]: 'Slice',
  [Role.Step]: 'Step',
  [Role.Annotation]: 'Annotation',
  [Role.PythonFunction]: 'Python function',
  [Role.FrameworkOp]: 'Op',
  [Role.ApiCall]: 'API call',
  [Role.BlockingCall]: 'Blocking call',
  [Role.Kernel]: 'Kernel',
  [Role.Communication]: 'Communication',
  [Role.Copy]: 'Copy',
  [Role.Fill]: 'Fill',
  [Role.DeviceWait]: 'Device wait',
  [Role.Derived]: 'Device annotation',
  [Role.Instant]: 'Instant',
  [Role.Handoff]: 'Host queue',
  [Role.Frame]: 'Sampled function',
  [Role.Sample]: 'Sample',
  [Role.ThreadState]: 'Thread state',
};

export const isDeviceOp = (role: Role): boolean => role >= Role.Kernel && role <= Role.Fill;

/** These are drawn as slices, but are no events of the program's, and no total of slices counts them. */
export const isSampled = (role: Role): boolean => role >= Role.Frame;

export const isKernel = (role: Role): boolean => role === Role.Kernel || role === Role.Communication;

export const isApiCall = (role: Role): boolean => role === Role.ApiCall || role === Role.BlockingCall;

/** As SQL and the command line spell them. */
export const SQL_ROLES: Record<Role, string> = {
  [Role.Other]: 'other',
  [Role.Step]: 'step',
  [Role.Annotation]: 'annotation',
  [Role.PythonFunction]: 'python_function',
  [Role.FrameworkOp]: 'op',
  [Role.ApiCall]: 'api_call',
  [Role.BlockingCall]: 'blocking_call',
  [Role.Kernel]: 'kernel',
  [Role.Communication]: 'communication',
  [Role.Copy]: 'copy',
  [Role.Fill]: 'fill',
  [Role.DeviceWait]: 'device_wait',
  [Role.Derived]: 'device_annotation',
  [Role.Instant]: 'instant',
  [Role.Handoff]: 'host_queue',
  [Role.Frame]: 'frame',
  [Role.Sample]: 'sample',
  [Role.ThreadState]: 'thread_state',
};
