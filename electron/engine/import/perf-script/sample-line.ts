/** The command, perhaps the pid, the tid, perhaps the core, the time, perhaps the period, and the event. */
export const SAMPLE_LINE =
  /^ *(\S.{0,63}?) +(?:(-?\d+)\/)?(-?\d+) +(?:\[\d+\] +)?(\d+)\.(\d{1,9}): +(?:(\d+) +)?(\S+):(?: +(.*))?$/;
