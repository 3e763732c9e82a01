import { expect } from 'vitest';

export const isChange = ({ method, path }) => method !== 'GET' && !path.endsWith('/auth/tokens');

/** Runs an operation until it is done. The cloud goes dark just before each change, and again just after it. */
export async function throughOutages({ target }, operation) {
  const attempts = new Map();
  let isDark = false;
  const stop = target.cloud.intercept(async (request, proceed) => {
    if (!isDark && isChange(request)) {
      const call = JSON.stringify([request.method, request.path, request.body]);
      attempts.set(call, (attempts.get(call) ?? 0) + 1);
      isDark = attempts.get(call) <= 2;
      if (attempts.get(call) === 2) await proceed();
    }
    return isDark ? { status: 401, body: {} } : undefined;
  });
  let result = { status: 'NOT_STARTED', reason: '' };
  do {
    isDark = false;
    result = await operation().catch((error) => ({ status: 'THROWN', reason: error.message }));
    // A login that the last outage refused may still be on its way, and the next attempt shares it.
  } while (isDark || result.reason.includes('refused the login'));
  stop();
  expect(`${result.status}: ${result.reason}`).toMatch(/^\w+_COMPLETE/);
  expect(attempts.size).toBeGreaterThan(10);
}
