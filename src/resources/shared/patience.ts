// Calls that the cloud refuses for now.
import { CloudError, CloudUnavailable, type Context } from '../../plugin/index.js';

/** How long to keep asking when a refusal may well be final, as when somebody else's port is on a network. */
const PATIENCE_MS = 30_000;
const ATTEMPTS_THROUGH_GATEWAY = 5;

/** `later`: the cloud is sure to relent. `perhaps`: it may. `never`: it will not. */
export type Outlook = 'later' | 'perhaps' | 'never';

export type Waiter = Pick<Context<unknown>, 'waitFor'>;

/** Makes a call, and makes it again for as long as its refusal leaves hope. */
export async function whenAllowed<T>(
  context: Waiter,
  outlookOf: (refusal: CloudError) => Outlook,
  call: () => Promise<T>,
): Promise<T> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  let reason = '';
  const attempt = async (): Promise<{ result: T } | undefined> => {
    try {
      return { result: await call() };
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      const outlook = outlookOf(error);
      if (outlook === 'never' || (outlook === 'perhaps' && Date.now() > giveUpAt)) throw error;
      reason = error.message;
      return undefined;
    }
  };
  return ((await attempt()) ?? (await context.waitFor(`the cloud to allow a call (${reason})`, attempt))).result;
}

/** Sends a call that makes something. After a 503, which may hide a success, it looks before it sends it again. */
export async function makeOnce<T>(
  context: Waiter & Pick<Context<unknown>, 'mayArriveLate'>,
  send: () => Promise<T>,
  look: () => Promise<T | undefined>,
): Promise<T> {
  let attempts = 0;
  const attempt = async (): Promise<T | undefined> => {
    try {
      return (attempts++ > 0 ? await look() : undefined) ?? (await send());
    } catch (error) {
      const mayRetry = error instanceof CloudUnavailable && error.status === 503 && attempts < ATTEMPTS_THROUGH_GATEWAY;
      if (!mayRetry) throw error;
      await context.mayArriveLate();
      return undefined;
    }
  };
  return (await attempt()) ?? context.waitFor('the service to be available', attempt);
}
