import { CORRELATION_KEYS, EXTERNAL_ID_KEYS } from '../dialects/registry.ts';
import { remember } from '../import/remember.ts';
import { text } from './event-text.ts';

const LINK_KEYS = [...CORRELATION_KEYS, ...EXTERNAL_ID_KEYS].map((key) => text(key));
const HAS_LINK = new RegExp(LINK_KEYS.join('|'));

const [QUOTE, BACKSLASH, COMMA, COLON, OPENING, CLOSING] = Buffer.from('"\\,:{}');

/** With this bit set, square brackets become braces. */
const BRACE_BIT = 0x20;

/** Keys and values in turn, all as JSON. */
function membersOf(object: string): string[] {
  const members: string[] = [];
  for (let at = 1, depth = 1, keyAt = 1, valueAt = 0; at < object.length; at++) {
    const code = object.charCodeAt(at);
    if (code === QUOTE) {
      while (++at < object.length && object.charCodeAt(at) !== QUOTE) if (object.charCodeAt(at) === BACKSLASH) at++;
      continue;
    }
    if ((code | BRACE_BIT) === OPENING) depth++;
    else if ((code | BRACE_BIT) === CLOSING) depth--;
    else if (code === COLON && depth === 1) valueAt = at + 1;
    if (((code === COMMA && depth === 1) || !depth) && valueAt > keyAt) {
      members.push(object.slice(keyAt, valueAt - 1).trim(), object.slice(valueAt, at).trim());
      keyAt = at + 1;
    }
  }
  return members;
}

/** The members as text, each after a comma. */
function rewriteMembers(members: string[], valueFor: (key: string, value: string) => string | undefined): string {
  let json = '';
  for (let at = 0; at < members.length; at += 2) {
    const value = valueFor(members[at] ?? '', members[at + 1] ?? '');
    if (value !== undefined) json += `,${members[at]}:${value}`;
  }
  return json;
}

const memberNamed = (members: string[], key: string) =>
  members.find((_, at) => at % 2 === 1 && members[at - 1] === key);

const originalKey = (key: string) => `"original ${key.slice(1)}`;

/** As the importer reads it: 42, 42.0 and "42" are the same. */
const plain = (json: string): string =>
  json.startsWith('"')
    ? JSON.parse(json)
    : json === 'null'
      ? ''
      : json.includes('.')
        ? json.replace(/\.0+$/, '')
        : json;

/** Gives one source's pids and ids numbers that no other's have, and keeps the originals in args. */
export class Renumbering {
  private readonly ids = new Map<string, number>();
  private readonly pids = new Map<string, number>();

  /** All sources count with `last`. */
  constructor(private readonly last: { id: number; pid: number }) {}

  pidOf(own: string): number {
    return remember(this.pids, own, () => ++this.last.pid);
  }

  /** With `ts`, it gives the event that time too, or none if that is empty. */
  rewrite(event: string, ts?: string): string {
    const members = membersOf(event);
    const originals: string[] = [];
    const renumber = (key: string, value: string) => {
      originals.push(originalKey(key), value);
      return this.idOf(value);
    };
    // A counter's id is part of its name, and each of its args is a series.
    const isCounter = memberNamed(members, '"ph"') === '"C"';
    let [pid, args] = ['0', '{}'];
    const json = rewriteMembers(members, (key, value) => {
      if (key === '"pid"') pid = plain(value) || '0';
      else if (key === '"args"') args = value;
      else if (key === '"ts"' && ts !== undefined) return ts || undefined;
      else if (key === '"id2"' && value.startsWith('{'))
        return `{${rewriteMembers(membersOf(value), (_, id) => this.idOf(id)).slice(1)}}`;
      else return (key === '"id"' && !isCounter) || key === '"bind_id"' ? renumber(key, value) : value;
      return undefined;
    });
    if (!isCounter && args.startsWith('{') && (originals.length || HAS_LINK.test(args))) {
      const own = membersOf(args);
      const kept = rewriteMembers(own, (key, value) =>
        LINK_KEYS.includes(key) && value !== 'null' && value !== '-1' ? renumber(key, value) : value,
      );
      // An export of an export has them already.
      const added = rewriteMembers(originals, (key, value) => (memberNamed(own, key) ? undefined : value));
      args = `{${(kept + added).slice(1)}}`;
    }
    return `{${`${json},"pid":${this.pidOf(pid)}`.slice(1)}${args === '{}' ? '' : `,"args":${args}`}}`;
  }

  private idOf(json: string): string {
    return String(remember(this.ids, plain(json), () => ++this.last.id));
  }
}
