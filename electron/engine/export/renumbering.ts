import { CORRELATION_KEYS, EXTERNAL_ID_KEYS } from '../dialects/registry.ts';
import { text } from './event-text.ts';

const LINK_KEYS = [...CORRELATION_KEYS, ...EXTERNAL_ID_KEYS].map((key) => text(key));

/** A key and its value, both as JSON. */
type Member = [key: string, value: string];

/** Strings, which may hold any of the rest, and what gives JSON its shape. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},:]/g;

function membersOf(object: string): Member[] {
  const members: Member[] = [];
  let [depth, keyAt, valueAt] = [0, 1, 0];
  TOKEN.lastIndex = 0;
  while (TOKEN.test(object)) {
    const at = TOKEN.lastIndex - 1;
    const mark = object[at];
    if (mark === '{' || mark === '[') depth++;
    else if (mark === '}' || mark === ']') depth--;
    if (depth === 1 && mark === ':') valueAt = at + 1;
    if (((depth === 1 && mark === ',') || !depth) && valueAt > keyAt) {
      members.push([object.slice(keyAt, valueAt - 1).trim(), object.slice(valueAt, at).trim()]);
      keyAt = at + 1;
    }
  }
  return members;
}

const objectOf = (members: Member[]) => `{${members.map(([key, value]) => `${key}:${value}`).join(',')}}`;

/** As the importer reads it: 42, 42.0 and "42" are the same. */
const plain = (json: string): string =>
  json.startsWith('"') ? JSON.parse(json) : json === 'null' ? '' : json.replace(/\.0+$/, '');

/** Gives one source's pids and ids numbers that no other's have, and keeps the originals in args. */
export class Renumbering {
  private readonly ids = new Map<string, number>();
  private readonly pids = new Map<string, number>();

  /** All sources count with `last`. */
  constructor(private readonly last: { id: number; pid: number }) {}

  pidOf(own: string): number {
    if (!this.pids.has(own)) this.pids.set(own, ++this.last.pid);
    return this.pids.get(own) ?? 0;
  }

  /** With `ts`, it gives the event that time too, or none if that is empty. */
  rewrite(event: string, ts?: string): string {
    const originals: Member[] = [];
    let [pid, args] = ['0', '{}'];
    const members = membersOf(event).flatMap(([key, value]): Member[] => {
      if (key === '"pid"') pid = plain(value) || '0';
      else if (key === '"args"') args = value;
      else if (key === '"ts"' && ts !== undefined) return ts ? [[key, ts]] : [];
      else if (key === '"id2"' && value.startsWith('{'))
        return [[key, objectOf(membersOf(value).map(([scope, id]) => [scope, this.idOf(id)]))]];
      else if (key === '"id"' || key === '"bind_id"') {
        originals.push([`"original ${key.slice(1)}`, value]);
        return [[key, this.idOf(value)]];
      } else return [[key, value]];
      return [];
    });
    // A counter's id is part of its name, and each of its args is a series.
    const isCounter = members.some(([key, value]) => key === '"ph"' && value === '"C"');
    if (isCounter) for (const member of members) if (member[0] === '"id"') member[1] = originals[0]?.[1] ?? '';
    if (!isCounter && args.startsWith('{') && (originals.length || LINK_KEYS.some((key) => args.includes(key)))) {
      const kept = membersOf(args).map(([key, value]): Member => {
        if (!LINK_KEYS.includes(key) || value === 'null' || value === '-1') return [key, value];
        originals.push([`"original ${key.slice(1)}`, value]);
        return [key, this.idOf(value)];
      });
      // An export of an export has them already.
      args = objectOf([...kept, ...originals.filter(([key]) => !kept.some(([other]) => other === key))]);
    }
    return objectOf([
      ...members,
      ['"pid"', String(this.pidOf(pid))],
      ...(args === '{}' ? [] : [['"args"', args] as Member]),
    ]);
  }

  private idOf(json: string): string {
    const own = plain(json);
    if (!this.ids.has(own)) this.ids.set(own, ++this.last.id);
    return String(this.ids.get(own));
  }
}
