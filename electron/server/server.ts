import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { Gate } from './gate.ts';
import { readPage } from './page-files.ts';
import type { ServedSession } from './served-session.ts';

export const HOST = '127.0.0.1';

/** A comparison's summary or a long query is far below this. */
const MAX_FRAME_BYTES = 32 << 20;

const HEADERS = new Map([
  ['Content-Security-Policy', "frame-ancestors 'none'"],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Referrer-Policy', 'no-referrer'],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cache-Control', 'no-store'],
]);

const refuse = (response: ServerResponse, status: number, text: string) =>
  void response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(`${text}\n`);

/** Serves the page, its socket and its exports, and nothing else. */
export async function listen(served: ServedSession, port: number) {
  const gate = new Gate();
  const files = readPage(gate.token);
  const server = createServer((request, response) => {
    for (const [name, value] of HEADERS) response.setHeader(name, value);
    const verdict = gate.check(request);
    if ('refusal' in verdict) return refuse(response, 403, verdict.refusal);
    if (request.method !== 'GET') return refuse(response, 405, 'Only GET is served.');
    const file = files.get(verdict.path);
    if (file) return void response.writeHead(200, { 'Content-Type': file.type }).end(file.body);
    const [, download = ''] = /^\/downloads\/(.*)/.exec(verdict.path) ?? [];
    if (!served.downloads.has(download)) return refuse(response, 404, 'Only the page and its traces are served.');
    served.downloads.send(download, response).catch(() => response.destroy());
  });

  // Tiles shrink to a small part of their size, and the fastest level gets most of that.
  const perMessageDeflate = { zlibDeflateOptions: { level: 1 } };
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES, perMessageDeflate });
  server.on('upgrade', (request, stream, head) => {
    stream.on('error', () => stream.destroy());
    const verdict = gate.check(request);
    if ('refusal' in verdict || verdict.path !== '/link')
      return void stream.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n');
    sockets.handleUpgrade(request, stream, head, (socket) => {
      // It closes after an error, and its page comes back on another.
      socket.on('error', () => {});
      served.admit(socket, verdict.query.get('page') ?? '', verdict.query.has('back'));
    });
  });

  await once(server.listen(port, HOST), 'listening');
  const close = () => server.close().closeAllConnections();
  return { port: (server.address() as AddressInfo).port, token: gate.token, close };
}
