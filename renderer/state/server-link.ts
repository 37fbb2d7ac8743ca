// In a browser, the page reaches its session and its engine through `warpline serve`.
import { create } from 'zustand';
import { FORGOTTEN, HEARTBEAT_MS, Link, SILENCE_MS } from '../../electron/protocol/link.ts';
import type { Bridge } from '../../electron/protocol/shell.ts';
import { fromWire, toWire } from '../../electron/protocol/wire.ts';

const RETRY_MS = 500;

export const useLink = create(() => ({ isDown: false }));

export const serverUrl = (path: string): string =>
  `${location.origin}/${new URLSearchParams(location.search).get('token')}/${path}`;

export function bridgeToServer(): Bridge {
  let onMessage: (message: unknown) => void = () => {};
  let engine: { route: string; port: MessagePort } | undefined;
  const link = new Link((route, text) => {
    if (route === 'shell') return onMessage(fromWire(text));
    if (route === engine?.route) return engine.port.postMessage(fromWire(text));
    if (!route.startsWith('connected:')) return;
    // The rest of the page gets a port, as it does from Electron.
    const traceId = Number(route.split(':')[1]);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => link.send(`engine:${traceId}`, toWire(data));
    engine = { route: `engine:${traceId}`, port: port1 };
    postMessage({ traceId }, location.origin, [port2]);
  });
  keepConnected(link);
  return {
    post: (message) => link.send('shell', toWire(message)),
    onMessage(listener) {
      onMessage = listener;
    },
  };
}

function keepConnected(link: Link): void {
  const address = `${serverUrl('link').replace('http', 'ws')}?page=${crypto.randomUUID()}`;
  let wasConnected = false;
  const connect = () => {
    const socket = new WebSocket(wasConnected ? `${address}&back` : address);
    const listening = new AbortController();
    const { signal } = listening;
    let silentBeats = 0;
    const retry = () => {
      listening.abort();
      clearInterval(heartbeat);
      socket.close();
      link.attach();
      useLink.setState({ isDown: true });
      setTimeout(connect, RETRY_MS);
    };
    const heartbeat = setInterval(
      () => (++silentBeats * HEARTBEAT_MS > SILENCE_MS ? retry() : link.beat()),
      HEARTBEAT_MS,
    );
    const onOpen = () => {
      wasConnected = true;
      link.attach((frame) => socket.send(frame));
      useLink.setState({ isDown: false });
    };
    const onFrame = ({ data }: MessageEvent<string>) => {
      silentBeats = 0;
      link.receive(data);
    };
    socket.addEventListener('open', onOpen, { signal });
    socket.addEventListener('message', onFrame, { signal });
    socket.addEventListener('close', ({ code }) => (code === FORGOTTEN ? location.reload() : retry()), { signal });
  };
  connect();
}
