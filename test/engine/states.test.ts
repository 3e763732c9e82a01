// The lifecycle of an instance, and the actions of a stack.
import { expect, test } from 'vitest';
import { nextState, PLANNED } from '../../src/engine/model/lifecycle.js';
import { checkMayStart } from '../../src/engine/model/stack-actions.js';

const after = (...events) =>
  events.reduce((state, event) => nextState(state, typeof event === 'string' ? { kind: event } : event), PLANNED);
const start = (action, time) => ({ kind: 'handler-started', action, time });
const LIVE = ['create-begun', start('CREATE', 1), 'applied', 'handler-finished'];

test('a create that ends leaves nothing unfinished', () => {
  expect(after(...LIVE)).toEqual({ phase: 'live' });
});

test('an interrupted handler keeps its first start, and one that failed starts afresh', () => {
  expect(after('create-begun', start('CREATE', 1), start('CREATE', 2)).unfinished.startedAt).toBe(1);
  expect(after('create-begun', start('CREATE', 1), 'handler-failed', start('CREATE', 2)).unfinished.startedAt).toBe(2);
});

test('what a failed update may have touched is remembered until one succeeds', () => {
  const failed = [...LIVE, { kind: 'update-begun', changed: ['size'] }, 'handler-failed'];
  expect(after(...failed)).toEqual({ phase: 'live', unsettled: ['size'], damaged: true });
  expect(after(...failed, 'applied')).toEqual({ phase: 'live' });
});

test("a failed check is a doubt, and only a user's mark is a verdict", () => {
  expect(after(...LIVE, { kind: 'checked', isWell: false })).toEqual({ phase: 'live', damaged: true });
  expect(after(...LIVE, { kind: 'marked', isUnhealthy: true }, 'applied')).toEqual({ phase: 'live', unhealthy: true });
});

test('only what was live is snapshotted before its delete, and a second delete still owes that snapshot', () => {
  const remove = { kind: 'delete-begun', wantsSnapshot: true };
  expect(after('create-begun', remove).snapshotDue).toBeUndefined();
  expect(after(...LIVE, remove, remove).snapshotDue).toBe(true);
  expect(after(...LIVE, remove, 'snapshot-taken', remove).snapshotDue).toBeUndefined();
  expect(after(...LIVE, 'found-gone', remove).phase).toBe('gone');
});

test.for([
  [['applied'], 'planned'],
  [[...LIVE, 'create-begun'], 'live'],
  [[...LIVE, { kind: 'delete-begun' }, 'applied'], 'deleting'],
  [[...LIVE, 'found-gone', 'released'], 'gone'],
])('an event that cannot come is refused: %j', ([events, phase]) => {
  expect(() => after(...events)).toThrow(`while a resource is ${phase}`);
});

test.for([
  ['CREATE_COMPLETE', 'UPDATE DELETE SUSPEND CHECK SNAPSHOT'],
  ['UPDATE_IN_PROGRESS', 'UPDATE DELETE'],
  ['SUSPEND_COMPLETE', 'DELETE SUSPEND RESUME'],
  ['RESUME_FAILED', 'UPDATE DELETE SUSPEND RESUME SNAPSHOT'],
  ['DELETE_IN_PROGRESS', 'DELETE'],
  ['DELETE_FAILED', 'UPDATE DELETE SNAPSHOT'],
])('a stack that is %s takes %s', ([now, allowed]) => {
  const [, action, status] = /^([A-Z]+)_(.*)/.exec(now);
  const mayStart = (next) => {
    try {
      checkMayStart(next, { name: 'web', action, status, isAttended: true });
      return true;
    } catch {
      return false;
    }
  };
  expect(['UPDATE', 'DELETE', 'SUSPEND', 'RESUME', 'CHECK', 'SNAPSHOT'].filter(mayStart).join(' ')).toBe(allowed);
});
