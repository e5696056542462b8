// The worker in Node.

import { parentPort } from "node:worker_threads";
import { Session } from "../generated/node/engine.js";
import { dispatcher } from "./dispatch.js";
import { disk, startEngine } from "./node-disk.js";

startEngine();
const handle = dispatcher({
  createSession: async (onProgress) => new Session(onProgress, disk),
  post: (message) => parentPort?.postMessage(message),
  preload: async (files) => files,
});
parentPort?.on("message", handle);
