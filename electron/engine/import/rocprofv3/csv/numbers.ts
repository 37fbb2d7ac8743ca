// Numbers as rocprofv3 writes them, and as spreadsheets write them again.
import { isDigits } from '../activity.ts';

/** A spreadsheet keeps this many. */
const KEPT_DIGITS = 15;
const MAX_TIME_DIGITS = 20;

/** The ways to make a spreadsheet keep digits as text, and separators of thousands that are no decimal marks. */
const PADDING = /^=|["'’\s]/g;
const GROUPED = /^-?[1-9]\d{0,2}([.,])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]\d+)?$/;
const DECIMAL = /^(\d+)(?:[.,](\d*))?(?:e\+?(\d\d?))?$/i;
const IN_DOUBT = /^-?[1-9]\d{0,2}([.,])\d{3}$/;

/** Where the comma is the decimal mark, spreadsheets put semicolons between cells. */
const decimalMarkOf = (delimiter: string) => (delimiter === ';' ? ',' : '.');

function ungrouped(text: string): string {
  const separator = GROUPED.exec(text)?.[1];
  return separator ? text.replaceAll(separator, '') : text;
}

/** Its plain digits, or nothing if it is no whole number. */
export function wholeNumber(cell: string, delimiter: string): string {
  if (isDigits(cell)) return cell;
  const text = cell.replace(PADDING, '');
  const hasZeroFraction = IN_DOUBT.test(text) && text.endsWith(`${decimalMarkOf(delimiter)}000`);
  const [, whole, fraction = '', exponent = 0] = DECIMAL.exec(hasZeroFraction ? text : ungrouped(text)) ?? [];
  if (!whole || /[1-9]/.test(fraction.slice(+exponent))) return '';
  return whole + fraction.slice(0, +exponent).padEnd(+exponent, '0');
}

/** 1,234 and 1.234 can each be either. They are in doubt unless the mark goes with the delimiter. */
export function realNumber(cell: string, delimiter: string): { value: number; isInDoubt: boolean } {
  const text = cell.replace(PADDING, '');
  const mark = IN_DOUBT.exec(text)?.[1];
  const isFraction = mark === '.' || mark === decimalMarkOf(delimiter);
  const value = text ? Number((isFraction ? text : ungrouped(text)).replace(',', '.')) : Number.NaN;
  return { value, isInDoubt: mark !== undefined && mark !== decimalMarkOf(delimiter) };
}

/** Tells from all the times of a file whether they were rounded, since any one can end in zeros by chance. */
export class Rounding {
  private zeros = Number.POSITIVE_INFINITY;
  private length = 0;
  private hasExponent = false;

  see(cell: string, digits: string): void {
    if (!this.zeros || digits.length < 2 || digits.length > MAX_TIME_DIGITS) return;
    this.zeros = Math.min(this.zeros, digits.length - digits.search(/0*$/));
    this.length = Math.max(this.length, digits.length);
    this.hasExponent ||= /e/i.test(cell);
  }

  /** What they all are multiples of, or 0 if nothing was lost. */
  get stepNs(): number {
    const lostDigits = this.hasExponent ? 1 : this.length - KEPT_DIGITS;
    return lostDigits > 0 && this.zeros >= lostDigits ? 10 ** this.zeros : 0;
  }
}
