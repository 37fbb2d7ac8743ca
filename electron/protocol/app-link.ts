// A link that names a trace's files, such as warpline://open?path=/runs/7. Its fragment is a place in that trace.
import { ALIGN_METHODS, type AlignmentRequest } from './sources.ts';

const PREFIX = 'warpline://open';

export const isAppLink = (text: string): boolean => text.startsWith(PREFIX);

export function writeAppLink(paths: string[], { method, offsets }: AlignmentRequest): string {
  const query = new URLSearchParams([
    ...paths.map((path) => ['path', path]),
    ...(method === 'auto' ? [] : [['align', method]]),
    ...Object.entries(offsets).map(([name, ns]) => ['offset', `${name}=${ns}`]),
  ]);
  return `${PREFIX}?${String(query).replaceAll('%2F', '/')}`;
}

export function readAppLink(link: string): { paths: string[]; alignment: AlignmentRequest; fragment: string } {
  const [, search, fragment = ''] = /^[^?#]*([^#]*)#?(.*)$/s.exec(link) ?? [];
  const query = new URLSearchParams(search);
  const method = query.get('align') ?? '';
  const offsets = query.getAll('offset').flatMap((text) => {
    const [, name, ns] = /^(.+)=(-?\d{1,20})$/s.exec(text) ?? [];
    return name && ns ? [[name, ns]] : [];
  });
  return {
    paths: query.getAll('path'),
    alignment: {
      method: Object.hasOwn(ALIGN_METHODS, method) ? (method as AlignmentRequest['method']) : 'auto',
      offsets: Object.fromEntries(offsets),
    },
    fragment,
  };
}
