import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Desktops may name a file by its URL. One that names no local file is left for the window to report. */
export function pathOfOperand(operand: string): string {
  try {
    return resolve(operand.startsWith('file:/') ? fileURLToPath(operand) : operand);
  } catch {
    return resolve(operand);
  }
}
