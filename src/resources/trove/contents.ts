// The databases and users inside an instance.
import { type Context, type Document, type Infer, prop, segment, unlessGone } from '../../plugin/index.js';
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

export const userFields = (given: Infer<typeof user>): Document => ({
  ...given,
  databases: given.databases.map((name) => ({ name })),
});

export async function namesIn(item: RestItem, kind: keyof Contents): Promise<string[]> {
  return (await item.service.list(`${item.path}/${kind}`, kind)).map(({ name }) => String(name));
}

/** Only what the template once had is dropped: a database that an application made holds its data. */
export async function setDatabases(
  { properties }: Context<Contents>,
  item: RestItem,
  previous: Contents,
): Promise<void> {
  const present = await namesIn(item, 'databases');
  for (const { name } of previous.databases) {
    if (present.includes(name) && !properties.databases.some((each) => each.name === name))
      await unlessGone(item.service.delete(`${item.path}/databases/${segment(name)}`));
  }
  const databases = properties.databases.filter(({ name }) => !present.includes(name));
  if (databases.length > 0) await item.service.post(`${item.path}/databases`, { databases });
}

export async function setUsers({ properties }: Context<Contents>, item: RestItem, previous: Contents): Promise<void> {
  const { service } = item;
  // Trove would read what follows a plain dot as a format, so it unquotes a user's name twice.
  const pathOf = ({ name, host = '%' }: Document): string =>
    `${item.path}/users/${segment(segment(`${name}@${host}`).replaceAll('.', '%2e'))}`;
  const wanted = new Set(properties.users.map(pathOf));
  for (const path of previous.users.map(pathOf)) if (!wanted.has(path)) await unlessGone(service.delete(path));

  const present = new Map((await service.list(`${item.path}/users`, 'users')).map((each) => [pathOf(each), each]));
  for (const each of properties.users) {
    const path = pathOf(each);
    const granted = (present.get(path)?.databases as { name: string }[] | undefined)?.map(({ name }) => name);
    if (!granted) {
      await service.post(`${item.path}/users`, { users: [userFields(each)] });
      continue;
    }
    await service.put(path, { user: { password: each.password } });
    await service.put(`${path}/databases`, { databases: userFields(each).databases });
    for (const name of granted)
      if (!each.databases.includes(name)) await unlessGone(service.delete(`${path}/databases/${segment(name)}`));
  }
}
