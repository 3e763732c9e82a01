// The databases and users inside an instance.
import {
  type Context,
  type Document,
  type Footprint,
  type Infer,
  prop,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { namedKey } from '../shared/named-resource.js';
import type { RestItem } from '../shared/rest-item.js';

const WORDS = '[a-zA-Z0-9_]+[a-zA-Z0-9_@?#\\s]*[a-zA-Z0-9_]+';

const database = {
  character_set: prop.string('Its character set.').default('utf8'),
  collate: prop.string('Its collation.').default('utf8_general_ci'),
  name: prop
    .string('Its name.')
    .required()
    .length({ max: 64 })
    .pattern('[a-zA-Z0-9_\\-]+[a-zA-Z0-9_@?#\\s\\-]*[a-zA-Z0-9_\\-]+'),
};

const user = {
  name: prop.string('The name to log in with.').required().length({ max: 16 }).pattern(WORDS).updatable(),
  password: prop.string('The password.').required().pattern(WORDS).secret().updatable(),
  host: prop.string('Where the user may connect from.').default('%').updatable(),
  databases: prop
    .list('The databases that the user may use.', prop.string('A name.'))
    .required()
    .length({ min: 1 })
    .updatable(),
};

export const contents = {
  databases: prop.list('The databases to make in it.', prop.object('A database.', database)).default([]).updatable(),
  users: prop.list('The users to make in it.', prop.object('A user.', user)).default([]).updatable(),
};

type Contents = Infer<typeof contents>;

export const [DATABASE, USER] = ['database', 'database user'];

export const databaseId = (instance: unknown, { name }: Document): string => `${instance}/${name}`;
export const userId = (instance: unknown, { name, host }: Document): string => `${instance}/${name}@${host ?? '%'}`;

/** What an instance lists can also be a resource of its own. */
export function footprint(id: string | undefined, { databases, users }: Contents): Footprint {
  if (id === undefined) return {};
  return {
    has: {
      databases: databases.map((each) => namedKey(DATABASE, databaseId(id, each))),
      users: users.map((each) => namedKey(USER, userId(id, each))),
    },
  };
}

export const userFields = ({ name, password, host, databases }: Infer<typeof user>): Document => ({
  name,
  password,
  host,
  databases: databases.map((each) => ({ name: each })),
});

/** Trove would read what follows a plain dot as a format, so it unquotes a user's name twice. */
export const userPath = (item: RestItem, { name, host }: Document): string =>
  `${item.path}/users/${segment(segment(`${name}@${host ?? '%'}`).replaceAll('.', '%2e'))}`;

export const grantsOf = ({ databases = [] }: Document): string[] =>
  (databases as Document[]).map(({ name }) => String(name));

/** `held` is the user as Trove lists it, if it exists. */
export async function setUser(item: RestItem, wanted: Infer<typeof user>, held: Document | undefined): Promise<void> {
  const [{ service }, path, fields] = [item, userPath(item, wanted), userFields(wanted)];
  if (!held) return void (await service.post(`${item.path}/users`, { users: [fields] }));
  await service.put(path, { user: { password: wanted.password } });
  if (wanted.databases.length > 0) await service.put(`${path}/databases`, { databases: fields.databases });
  for (const name of grantsOf(held))
    if (!wanted.databases.includes(name)) await unlessGone(service.delete(`${path}/databases/${segment(name)}`));
}

export async function namesIn(item: RestItem, kind: keyof Contents): Promise<string[]> {
  return (await item.service.list(`${item.path}/${kind}`, kind)).map(({ name }) => String(name));
}

/** Only what the template once had is dropped: a database that an application made holds its data. */
export async function setDatabases(context: Context<Contents>, item: RestItem, previous: Contents): Promise<void> {
  const { properties } = context;
  const present = await namesIn(item, 'databases');
  for (const { name } of previous.databases) {
    const isKept =
      properties.databases.some((each) => each.name === name) ||
      (await context.isWanted(namedKey(DATABASE, databaseId(item.id, { name }))));
    if (present.includes(name) && !isKept)
      await unlessGone(item.service.delete(`${item.path}/databases/${segment(name)}`));
  }
  const databases = properties.databases.filter(({ name }) => !present.includes(name));
  if (databases.length > 0) await item.service.post(`${item.path}/databases`, { databases });
}

export async function setUsers({ properties }: Context<Contents>, item: RestItem, previous: Contents): Promise<void> {
  const pathOf = (each: Document): string => userPath(item, each);
  const wanted = new Set(properties.users.map(pathOf));
  for (const path of previous.users.map(pathOf)) if (!wanted.has(path)) await unlessGone(item.service.delete(path));
  const present = new Map((await item.service.list(`${item.path}/users`, 'users')).map((each) => [pathOf(each), each]));
  for (const each of properties.users) await setUser(item, each, present.get(pathOf(each)));
}
