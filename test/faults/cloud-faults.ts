// The cloud's faults. Each counts only when a process's call has met it.
import { setTimeout as sleep } from 'node:timers/promises';
import { chance, until } from './chance.js';

const SHARE_OF = { reads: 0.04, changes: 0.1 };
const trouble = (status, headers) => ({ status, headers, body: { error: { message: 'An injected fault.' } } });
const after = (outcome) => (proceed) => proceed().then(() => outcome);

export const CALL_FAULTS = {
  'cloud: 429': () => trouble(429, { 'retry-after': '1' }),
  'cloud: 500': () => trouble(500),
  'cloud: 500 after the call was carried out': after(trouble(500)),
  'cloud: 503': () => trouble(503),
  'cloud: 503 after the call was carried out': after(trouble(503)),
  'cloud: reply dropped after the call was carried out': after('drop'),
};

/** Spoils a share of all calls. The result stops it. */
export function spoilCalls({ cloud, options, tally }, round) {
  const dice = chance(options.seed, `calls ${round}`);
  return cloud.intercept(({ method }, proceed) => {
    if (dice.next() >= (method === 'GET' ? SHARE_OF.reads : SHARE_OF.changes)) return proceed();
    const kind = dice.pick(Object.keys(CALL_FAULTS));
    tally.land(kind);
    return CALL_FAULTS[kind](proceed);
  });
}

export const CLOUD_FAULTS = {
  async 'cloud: 504, and the create lands after it was sent again'({ cloud, lateCreates, ending }, dice) {
    let isMet = false;
    const stop = cloud.intercept(({ method, path, stack }, proceed) => {
      const isCreate = method === 'POST' && /\/(networks|routers|volumes)$/.test(path);
      if (isMet || !isCreate || !stack || ending.has(stack)) return proceed();
      isMet = true;
      lateCreates.set(stack, Promise.all([lateCreates.get(stack), dice.pause(10_000, 14_000).then(proceed)]));
      return trouble(504);
    });
    return until(10, () => isMet).finally(stop);
  },
  async 'cloud: all tokens expired'({ cloud }) {
    let isMet = false;
    const stop = cloud.intercept(async (_call, proceed) => {
      const reply = await proceed();
      isMet ||= reply.status === 401;
      return reply;
    });
    cloud.own.expireTokens();
    return until(3, () => isMet).finally(stop);
  },

  async 'cloud: one service answers only 503 for seconds'({ cloud }, dice) {
    const service = dice.pick(['/network', '/compute', '/volume', '/identity']);
    let isMet = false;
    const stop = cloud.intercept(({ path }, proceed) => {
      isMet ||= path.startsWith(service);
      return path.startsWith(service) ? trouble(503) : proceed();
    });
    await sleep(dice.between(1000, 4000)).finally(stop);
    return isMet;
  },
};
