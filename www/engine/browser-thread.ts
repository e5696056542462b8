// Starts the worker in a browser. It is started from a blob, since such a worker inherits the
// page's security policy and needs no request, whatever origin this script came from.

import wasm from "embedded:wasm";
import source from "embedded:worker";
import type { StartThread } from "./protocol.js";

/** A worker that the policy forbids fails without a message. */
const FORBIDDEN = "this page's security policy must allow worker-src blob: and 'wasm-unsafe-eval'.";

/** The engine as an earlier worker compiled it. It is code alone, and holds nothing of any file. */
let compiled: WebAssembly.Module | undefined;

export const startBrowserThread: StartThread = (receive, died) => {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "pbix-preflight" });
  worker.onmessage = ({ data }) => {
    if (data instanceof WebAssembly.Module) compiled = data;
    else receive(data);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    died(event.message || FORBIDDEN);
  };

  // Both are sent: where a module cannot pass between threads, its message is lost without notice.
  if (compiled) worker.postMessage(compiled);
  worker.postMessage(wasm);

  return {
    post: (message) => worker.postMessage(message),
    stop() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
};
