import { useEffect, useState } from 'react';

export interface Asked<Answer> {
  answer?: Answer;
  /** Why there is none. */
  error?: string;
  isStale: boolean;
}

/** The answer to the latest question. `ask` must be memoised. An older answer stays, marked stale, until it comes. */
export function useAnswer<Answer>(ask: () => Promise<Answer | undefined>): Asked<Answer> {
  const [last, setLast] = useState<{ ask: unknown; answer?: Answer; error?: string }>();
  useEffect(() => {
    let isWanted = true;
    ask().then(
      (answer) => isWanted && answer !== undefined && setLast({ ask, answer }),
      ({ message }: Error) =>
        isWanted &&
        setLast({ ask, error: `${message.charAt(0).toUpperCase()}${message.slice(1).replace(/\.?$/, '.')}` }),
    );
    return () => {
      isWanted = false;
    };
  }, [ask]);
  return { answer: last?.answer, error: last?.error, isStale: last?.ask !== ask };
}
