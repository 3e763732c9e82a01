// The entry of a thread that runs the jobs of `threads.ts`.
import { parentPort } from 'node:worker_threads';
import { runJob } from '../../template/index.js';

parentPort?.on('message', ({ name, input }) => parentPort?.postMessage(runJob(name, input)));
