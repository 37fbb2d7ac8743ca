import { basename } from 'node:path';

/** Such as "clpeak-20260131-094500.warp", by the local time. */
export function recordingName(program: string): string {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  return `${basename(program)}-${local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}.warp`;
}
