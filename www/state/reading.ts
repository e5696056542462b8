import { useState } from "preact/hooks";
import { useStore } from "./context";
import { messageOf } from "./slice";

/** Work that reads stored values from the open files, and so starts only when the user asks. */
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
