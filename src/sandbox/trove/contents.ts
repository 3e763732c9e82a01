// The databases and users inside an instance.

import { accepted, type Context, ok, param, type Route, route } from '../core/context.js';
import { badRequest, notFound } from '../core/fault.js';
import { text } from '../core/fields.js';
import { readBody, readMember } from '../core/form.js';
import type { Json } from '../core/store.js';
import { omit } from '../core/values.js';
import { databasesField, instances, requireActive, troveDialect, usersField } from './instances.js';

type Kind = 'databases' | 'users';

const FIELDS = { databases: databasesField, users: usersField };

const keyOf = ({ name, host }: Json): string => (host ? `${name}@${host}` : String(name));
const held = (context: Context, kind: Kind): Json[] => requireActive(instances.get(context))[kind] as Json[];
const given = (context: Context, kind: Kind): Json[] => readMember(context, troveDialect, kind, FIELDS[kind]);

/** Replaces the one that the path names with what `change` gives. */
function changeRoute(
  method: Route['method'],
  kind: Kind,
  rest: string,
  change: (context: Context, one: Json) => Json[],
): Route {
  return route(method, `/instances/:id/${kind}/:key${rest}`, (context) => {
    const key = decodeURIComponent(param(context, 'key'));
    const all = held(context, kind);
    if (!all.some((one) => keyOf(one) === key)) throw notFound(`${key} cannot be found on the instance.`);
    instances.save(context, instances.own(context), {
      [kind]: all.flatMap((one) => (keyOf(one) === key ? change(context, one) : [one])),
    });
    return accepted();
  });
}

const grantsBut = (user: Json, names: unknown[]): Json[] =>
  (user.databases as Json[]).filter(({ name }) => !names.includes(name));

export const contentRoutes: Route[] = [
  ...(['databases', 'users'] as const).flatMap((kind) => [
    route('GET', `/instances/:id/${kind}`, (context) =>
      ok({ [kind]: held(context, kind).map((one) => omit(one, 'password')) }),
    ),
    route('POST', `/instances/:id/${kind}`, (context) => {
      const all = [...held(context, kind), ...given(context, kind)];
      if (new Set(all.map(keyOf)).size < all.length) throw badRequest(`One of the ${kind} already exists.`);
      instances.save(context, instances.own(context), { [kind]: all });
      return accepted();
    }),
    changeRoute('DELETE', kind, '', () => []),
  ]),
  changeRoute('PUT', 'users', '', (context, user) => [
    { ...user, ...readBody(context, troveDialect, 'user', { password: text() }) },
  ]),
  changeRoute('PUT', 'users', '/databases', (context, user) => {
    const granted = given(context, 'databases');
    return [{ ...user, databases: [...grantsBut(user, granted.map(keyOf)), ...granted] }];
  }),
  changeRoute('DELETE', 'users', '/databases/:database', (context, user) => [
    { ...user, databases: grantsBut(user, [param(context, 'database')]) },
  ]),
];
