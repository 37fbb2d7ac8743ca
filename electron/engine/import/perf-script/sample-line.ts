/** The command, perhaps the pid, the tid, and perhaps the core. simpleperf puts tabs between fields. */
const THREAD = String.raw`^ *(\S.{0,63}?)\s+(?:(-?\d+)/)?(-?\d+)\s+(?:\[\d+\]\s+)?`;
const TIME = String.raw`(\d+)\.(\d{1,9}):\s+`;

/** Perhaps the period, and the event. */
const EVENT = String.raw`(?:(\d+)\s+)?(\S+):`;

export const SAMPLE_LINE = new RegExp(String.raw`${THREAD}${TIME}${EVENT}(?:\s+(.*))?$`);

/** Old versions of perf print no time for a recording of one process. */
export const UNTIMED_LINE = new RegExp(String.raw`${THREAD}${EVENT}\s*$`);

/** What options such as --show-task-events add. */
export const RECORD_LINE = new RegExp(`${THREAD}${TIME}PERF_RECORD_`);
