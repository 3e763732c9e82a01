// Text from disk and from the network, within the limit on a file's size.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { limits } from '../template/index.js';

/** @limit Templates: Milliseconds for the command line to fetch one URL */
const FETCH_TIMEOUT_MS = 60_000;

export async function readText(
  chunks: AsyncIterable<Uint8Array>,
  maxBytes: number = limits.fileBytes,
): Promise<string> {
  const kept: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxBytes) throw new RangeError(`it passes the limit of ${maxBytes} bytes`);
    kept.push(chunk);
  }
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(Buffer.concat(kept));
}

/** What the user names may be a pipe. */
export const readGivenFile = (file: string): Promise<string> => readText(createReadStream(file));

/** What a template names may not, since reading it might never end. */
export async function readRegularFile(file: string): Promise<string> {
  if (!(await stat(file)).isFile()) throw new Error('it is not a regular file');
  return readGivenFile(file);
}

export async function fetchText(url: string): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  if (response.ok) return response.body ? readText(response.body) : '';
  await response.body?.cancel();
  throw new Error(`the server answered ${response.status}`);
}
