import { createRequire } from 'node:module';

/** An install may have skipped its scripts, or be shared with machines of another kind. */
export function loadAddon() {
  try {
    // package.json maps this name, so it resolves alike from the sources, the bundles and the packaged app.
    return createRequire(import.meta.url)('#addon');
  } catch (error) {
    const [cause] = (error as Error).message.split('\n');
    throw new Error(`the native addon does not load here (${cause}); run \`npm run build\` in Warpline's folder`);
  }
}
