// The annotations with which vLLM and SGLang mark a step of their engines.
export interface InferenceStep {
  /** Missing for a step that does nothing, or only checks drafted tokens. */
  phase?: 'prefill' | 'decode' | 'mixed';
  /** How many requests it serves. */
  requests: number;
  tokens?: number;
  /** Of two annotations around one pass, the one with the lower number is the step. */
  level: number;
}

/** Such as execute_context_2(512)_generation_30(30), or execute_542_context_2(sq512sk…)_generation_30(sq30sk…). */
const EXECUTE = /^execute_(?:\d+_)?context_(\d+)\((?:sq)?(\d+)[^)]*\)_generation_(\d+)\((?:sq)?(\d+)/;

/** An earlier vLLM counts new requests and those that go on, which can still be in their prefill. */
const EARLY_EXECUTE = /^execute_new_(\d+)_cached_(\d+)$/;

/** Such as step[DECODE bs=32] or step[EXTEND bs=15 toks=15360]. */
const SGLANG = /^step\[([A-Z_\d]+) bs=(\d+)(?: toks=(\d+))?/;

const SGLANG_PHASES: Record<string, InferenceStep['phase']> = { EXTEND: 'prefill', DECODE: 'decode', MIXED: 'mixed' };

export function inferenceStepOf(name: string): InferenceStep | undefined {
  if (!name.startsWith('execute_') && !name.startsWith('step[')) return undefined;
  const [, prefills, prefillTokens = 0, decodes = 0, decodeTokens = 0] = EXECUTE.exec(name)?.map(Number) ?? [];
  if (prefills !== undefined) {
    const phase = prefills ? (decodes ? 'mixed' : 'prefill') : decodes ? 'decode' : undefined;
    return { phase, requests: prefills + decodes, tokens: prefillTokens + decodeTokens, level: 0 };
  }
  const [, fresh, cached = 0] = EARLY_EXECUTE.exec(name)?.map(Number) ?? [];
  if (fresh !== undefined) return { requests: fresh + cached, level: 0 };
  const [, mode = '', requests, tokens] = SGLANG.exec(name) ?? [];
  const phase = SGLANG_PHASES[mode];
  const counted = tokens ?? (phase === 'decode' ? requests : undefined);
  return mode
    ? { phase, requests: Number(requests), tokens: counted ? Number(counted) : undefined, level: 1 }
    : undefined;
}

/** The number of tokens that a graph was captured for, from an annotation such as capture_32_DECODE. */
export function capturedTokens(annotation: string): number | undefined {
  const digits = /^capture_(\d+)_/.exec(annotation)?.[1];
  return digits ? Number(digits) : undefined;
}

/** Whether a folder of this name, beside a trace, holds the captures of that trace's graphs. */
export const isCaptureFolder = (name: string): boolean => name === 'capture_traces';
