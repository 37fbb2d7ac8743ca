import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';

const TYPES: Record<string, string> = {
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

/** The built renderer, by path. It is read once, so no request ever names a file. */
export function readPage(token: string): Map<string, { type: string; body: Buffer | string }> {
  const folder = join(__dirname, 'renderer');
  const html = readFileSync(join(folder, 'index.html'), 'utf8')
    .replace("default-src 'none';", "$& connect-src 'self';")
    .replaceAll('"./assets/', `"/${token}/assets/`);
  const assets = readdirSync(join(folder, 'assets')).flatMap((name) => {
    const type = TYPES[extname(name)];
    return type ? [[`/assets/${name}`, { type, body: readFileSync(join(folder, 'assets', name)) }] as const] : [];
  });
  return new Map<string, { type: string; body: Buffer | string }>([
    ['/', { type: 'text/html; charset=utf-8', body: html }],
    ...assets,
  ]);
}
