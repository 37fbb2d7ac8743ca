import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

/** Any port, since a tunnel's end may have another. A name that only resolves to loopback could be anyone's. */
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

export type Verdict = { refusal: string } | { path: string; query: URLSearchParams };

/** Decides who may ask. There is no cookie, which a browser would also send to every other port of its host. */
export class Gate {
  readonly token = randomBytes(24).toString('hex');

  /** The token is in the query, or is the path's first part, which is how the page's own files get it. */
  check({ headers: { host = '', origin }, url = '' }: IncomingMessage): Verdict {
    if (!LOOPBACK.test(host)) return { refusal: 'The address must be localhost or 127.0.0.1.' };
    if (origin !== undefined && origin !== `http://${host}`) return { refusal: 'Other sites may not ask this server.' };
    const [, first = '', rest = '', search] = /^\/([^/?]*)([^?]*)\??(.*)$/s.exec(url) ?? [];
    const query = new URLSearchParams(search);
    if (this.isToken(first)) return { path: rest || '/', query };
    if (this.isToken(query.get('token') ?? '')) return { path: `/${first}${rest}`, query };
    return { refusal: 'The token is missing or wrong. Open the whole address that `warpline serve` printed.' };
  }

  private isToken(text: string): boolean {
    const [given, own] = [Buffer.from(text), Buffer.from(this.token)];
    return given.length === own.length && timingSafeEqual(given, own);
  }
}
