import { useEffect, useState } from 'react';

/** The answer to the latest question. `ask` must be memoised. An older answer stays, marked stale, until it comes. */
export function useAnswer<Answer>(ask: () => Promise<Answer | undefined>): { answer?: Answer; isStale: boolean } {
  const [last, setLast] = useState<{ ask: unknown; answer: Answer }>();
  useEffect(() => {
    let isWanted = true;
    ask().then((answer) => isWanted && answer !== undefined && setLast({ ask, answer }));
    return () => {
      isWanted = false;
    };
  }, [ask]);
  return { answer: last?.answer, isStale: last?.ask !== ask };
}
