import { type Json, parseJson, toPlain } from '../../template/index.js';
import { badRequest } from '../fault.js';

/** Whatever the type of the content, since tools send none or a wrong one. Null if there is no body. */
export function jsonIn(body: unknown): Json {
  try {
    return typeof body === 'string' && body.trim() ? (toPlain(parseJson(body)) as Json) : null;
  } catch (error) {
    throw badRequest(`The body is not valid JSON: ${(error as Error).message}`);
  }
}
