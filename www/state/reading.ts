import { useState } from "preact/hooks";
import { useStore } from "./context";
import { messageOf } from "./slice";

/** The state of work that reads stored values from the files. It starts when the user asks. */
export function useReading<T>() {
  const store = useStore();
  const [state, setState] = useState<{ busy?: boolean; result?: T; error?: string }>({});
  const read = (work: () => Promise<T>) => {
    setState({ busy: true });
    store.files.withFiles(work).then(
      (result) => setState({ result }),
      (error) => setState({ error: messageOf(error) }),
    );
  };
  return { ...state, read };
}
