import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { type Bridge, CHANNELS } from '../protocol/shell.ts';

const bridge: Bridge = {
  post: (message) => ipcRenderer.send(CHANNELS.calls, message),
  onMessage: (listener) => void ipcRenderer.on(CHANNELS.calls, (_event, message) => listener(message)),
  // A page cannot make a File that has a path, so this opens only what the user dropped.
  openDropped: (files) =>
    ipcRenderer.send(
      CHANNELS.dropped,
      files.map((file) => webUtils.getPathForFile(file)),
    ),
};
contextBridge.exposeInMainWorld('warpline', bridge);

// Ports cannot cross the context bridge, but they can be posted to the page.
ipcRenderer.on(CHANNELS.enginePort, ({ ports }, traceId: number) => window.postMessage({ traceId }, '*', ports));
