import type { Route } from './wire.ts';

export const HEARTBEAT_MS = 2000;

/** A tunnel can die without closing its sockets. */
export const SILENCE_MS = 5 * HEARTBEAT_MS;

/** WebSocket close codes. */
export const LEFT_PAGE = 1001;
export const FORGOTTEN = 4404;

/**
 * One end of a connection between a page and the server that outlives its sockets: every message arrives once and in
 * order. A frame is "RECEIVED NUMBER ROUTE TEXT", or "RECEIVED" alone, and what is not yet received is sent again.
 */
export class Link {
  private readonly unconfirmed: string[] = [];
  private sent = 0;
  private received = 0;
  private write: ((frame: string) => void) | undefined;

  constructor(private readonly deliver: (route: Route, text: string) => void) {}

  attach(write?: (frame: string) => void): void {
    this.write = write;
    this.beat();
    for (const message of this.unconfirmed) write?.(`${this.received} ${message}`);
  }

  beat(): void {
    this.write?.(String(this.received));
  }

  send(route: Route, text = ''): void {
    const message = `${++this.sent} ${route} ${text}`;
    this.unconfirmed.push(message);
    this.write?.(`${this.received} ${message}`);
  }

  receive(frame: string): void {
    const [head = '', confirmed, number, route] = /^(\d+)(?: (\d+) (\S+) )?/.exec(frame) ?? [];
    this.unconfirmed.splice(0, Number(confirmed) - (this.sent - this.unconfirmed.length));
    if (Number(number) !== this.received + 1) return;
    this.received++;
    this.deliver(route as Route, frame.slice(head.length));
  }
}
