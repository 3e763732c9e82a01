import { readFile } from 'node:fs/promises';
import { reasonOf } from '../loader/gather.js';

/** Without a byte-order mark, and with Unix's line ends. */
export async function readText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error) => {
    throw new Error(`Cannot read ${file}: ${reasonOf(error)}`);
  });
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new Error(`Cannot read ${file}: it is not UTF-8 text.`);
  }
}
