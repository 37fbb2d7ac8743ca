import type { Source } from '../../model/source.ts';
import type { Database } from '../sqlite/database.ts';
import { textOf } from '../sqlite/schema.ts';

/** Healthy reports have warnings and even errors, such as that a process used no NVTX. Only the words tell a loss. */
const LOSS =
  /not all .* might have been collected|might be missing|\b(dropped|lost|discarded)\b|could not parse|can(no|')t allocate|couldn't allocate|data was not collected|CUPTI_ERROR/i;

const NOTHING_LOST = /\b(dropped:? 0|0 [\w ]*(dropped|lost|discarded))\b/i;

const OF_DEVICE = /CUDA|CUPTI|GPU events/;

/** Graphics are not read, so their loss changes no answer. */
const OF_HOST = /NVTX|OS runtime|MPI|cuBLAS|cuDNN|\bsamples\b|scheduler/;

export function reportDiagnostics(database: Database, source: Source): void {
  for (const { text } of database.rows('DIAGNOSTIC_EVENT', ['text'])) {
    const message = textOf(text).replace(/\s+/g, ' ').trim();
    const isLoss = LOSS.test(message) && !NOTHING_LOST.test(message);
    if (isLoss && (OF_DEVICE.test(message) || OF_HOST.test(message)))
      source.reportLoss(message, OF_DEVICE.test(message));
  }
}
