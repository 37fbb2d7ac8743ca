import { app, session } from 'electron';

/** A trace is untrusted text, so no page may go anywhere, fetch anything or be granted anything. */
export function lockDown(): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-navigate', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
  const { defaultSession } = session;
  // The spell checker would download its dictionaries.
  defaultSession.setSpellCheckerLanguages([]);
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(permission === 'clipboard-sanitized-write'),
  );
  defaultSession.webRequest.onBeforeRequest(({ url }, respond) =>
    respond({ cancel: !/^(file|blob|devtools):/.test(url) }),
  );
}
