export function downloadFrom(href: string, name: string): void {
  Object.assign(document.createElement('a'), { href, download: name }).click();
}

/** The main process, or the browser, asks where to save it. */
export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  downloadFrom(href, name);
  URL.revokeObjectURL(href);
}
