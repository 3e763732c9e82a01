// Databases and users as resources of their own, beside those that their instance lists.
import {
  type Context,
  type Document,
  dataLoss,
  downtime,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { whenItemLeaves } from '../shared/effects.js';
import { namedResource } from '../shared/named-resource.js';
import { sameSet } from '../shared/observed.js';
import { whenAllowed } from '../shared/patience.js';
import { outlookOf, RestItem } from '../shared/rest-item.js';
import { instances, SERVICE } from './api.js';
import { DATABASE, databaseId, grantsOf, setUser, USER, userFields, userId, userPath } from './contents.js';

type Part = { readonly instance: string };

const instance = prop.idOf('trove.instance', 'Its instance.').required();
const instanceOf = ({ cloud, properties }: ReadContext<Part>): RestItem =>
  new RestItem(instances, cloud, properties.instance);

async function listed(context: ReadContext<Part>, kind: string): Promise<Document[]> {
  const { service, path } = instanceOf(context);
  return (await unlessGone(service.list(`${path}/${kind}`, kind))) ?? [];
}

/** Trove takes a change only while the instance is idle, and its guest carries it out afterwards. */
async function change(context: Context<Part>, call: (item: RestItem) => Promise<unknown>): Promise<void> {
  const item = instanceOf(context);
  await item.ready(context);
  await whenAllowed(context, outlookOf(instances, 'update'), () => call(item));
}

const readDatabase = async (context: ReadContext<Part & { name: string }>): Promise<Document | undefined> =>
  (await listed(context, 'databases')).find(({ name }) => name === context.properties.name);

export const database = namedResource({
  type: 'OS::Trove::Database',
  description: 'A database in an instance.',
  service: SERVICE,
  noun: DATABASE,
  effects: { delete: dataLoss('The database is dropped, with its data.') },
  properties: {
    instance,
    name: prop.string('Its name.').required().length({ min: 1, max: 64 }),
    character_set: prop.string('Its character set.'),
    collate: prop.string('Its collation.'),
  },
  idOf: (given) => databaseId(given.instance, given),
  referenceId: ({ properties }) => properties.name,
  read: readDatabase,
  make(context) {
    const { instance: _, ...fields } = context.properties;
    return change(context, ({ service, path }) => service.post(`${path}/databases`, { databases: [fields] }));
  },
  settle: (context) => context.waitFor('the database to be made', () => readDatabase(context)),
  async remove(context) {
    const name = segment(context.properties.name);
    await change(context, ({ service, path }) => unlessGone(service.delete(`${path}/databases/${name}`)));
    await context.record({ data: { isBeingDropped: true } });
    await context.waitFor('the database to be dropped', async () => !(await readDatabase(context)));
  },
  // Trove goes on listing a database until its guest has dropped it.
  isWhole: async (context) => !context.data.isBeingDropped && (await readDatabase(context)) !== undefined,
});

const readUser = async (context: ReadContext<Part & { name: string; host: string }>): Promise<Document | undefined> =>
  (await listed(context, 'users')).find((each) => userId('', each) === userId('', context.properties));

const SHUT_OUT = downtime('Its clients may no longer be able to log in.');

export const user = namedResource({
  type: 'OS::Trove::User',
  description: 'A user of the databases in an instance.',
  service: SERVICE,
  noun: USER,
  effects: {
    delete: SHUT_OUT,
    update: { password: SHUT_OUT, databases: whenItemLeaves(downtime('It loses access to a database.')) },
  },
  properties: {
    instance,
    name: prop.string('The name to log in with.').required(),
    password: prop.string('The password.').required().secret().updatable(),
    host: prop.string('Where the user may connect from.').default('%'),
    databases: prop.list('The databases that the user may use.', prop.string('A name.')).default([]).updatable(),
  },
  idOf: (given) => userId(given.instance, given),
  read: readUser,
  make: (context) =>
    change(context, ({ service, path }) => service.post(`${path}/users`, { users: [userFields(context.properties)] })),
  settle: (context) => context.waitFor('the user to be made', () => readUser(context)),
  update: (context) => change(context, async (item) => setUser(item, context.properties, await readUser(context))),
  async remove(context) {
    await change(context, (item) => unlessGone(item.service.delete(userPath(item, context.properties))));
    await context.waitFor('the user to be deleted', async () => !(await readUser(context)));
  },
  drift: ({ properties }, held) => (sameSet(grantsOf(held), properties.databases) ? {} : { databases: grantsOf(held) }),
});
