import { Refusal } from '../engine/index.js';

/** @limit Requests: Attempts of a patch, move, import or forget that other changes to its stack keep overtaking */
const MAX_ATTEMPTS = 20;

/** For a change that builds on what it reads of a stack: it starts again if another request changes that first. */
export async function againIfOvertaken<T>(change: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await change();
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'stale') || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}
