import { useLayoutEffect, useState } from "preact/hooks";
import type { Method, Request, Response } from "../engine/protocol";
import { useStore } from "./context";

/**
 * The part of the analysis that a view shows, as the worker gave it. While the next answer is on
 * its way, `data` is still the last.
 */
export type Slice<T> = { data: T | undefined; error: string | undefined; loading: boolean };

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/**
 * Asks the worker for a slice, and again when the request or the analysis changes.
 * With `null` for a request it asks nothing. A method without a request takes none.
 */
export function useSlice<M extends Method>(method: M, request?: Request<M> | null): Slice<Response<M>> {
  const { client, revision } = useStore();
  const key = JSON.stringify([method, revision.value, { request }]);
  const [answer, setAnswer] = useState<{ key: string; data?: Response<M>; error?: string }>();

  // An ordinary effect would ask only after the next paint.
  useLayoutEffect(() => {
    if (request === null) return setAnswer(undefined);

    let isCurrent = true;
    client.call(method, request as Request<M>).then(
      (data) => {
        if (isCurrent) setAnswer({ key, data });
      },
      (error) => {
        if (isCurrent) setAnswer({ key, error: messageOf(error) });
      },
    );
    return () => {
      isCurrent = false;
    };
  }, [key]);

  if (request === null) return { data: undefined, error: undefined, loading: false };
  const loading = answer?.key !== key;
  return { data: answer?.data, error: loading ? undefined : answer?.error, loading };
}
