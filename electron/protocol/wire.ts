// Messages as text, for a WebSocket. They arrive as they would through a MessagePort.
import { parse, stringify } from 'devalue';

/** The clone turns instances into plain objects, as a port does. */
export const toWire = (message: unknown): string =>
  stringify(structuredClone(message), { Error: (value) => value instanceof Error && [value.message] });

export const fromWire = (text: string): unknown => parse(text, { Error: ([message]) => new Error(message) });

/** Each message is for the session, for the engine of a trace, or tells that such an engine is ready. */
export type Route = 'shell' | `engine:${number}` | `connected:${number}`;
