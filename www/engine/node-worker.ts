// The worker in Node.

import { parentPort } from "node:worker_threads";
import { dispatcher } from "./dispatch.js";
import { disk, startEngine } from "./node-disk.js";

parentPort?.on(
  "message",
  dispatcher({
    ready: Promise.resolve(startEngine()),
    post: (message) => parentPort?.postMessage(message),
    preload: async (files) => files,
    disk,
  }),
);
