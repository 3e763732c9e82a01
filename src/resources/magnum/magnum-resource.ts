// What Magnum's types share. None has a field for a marker, and Magnum stores a cluster or a group only after its reply.
import {
  type Cloud,
  type Context,
  type Document,
  dataLoss,
  type Infer,
  type Prop,
  type Props,
  prop,
  type ReadContext,
  type ResourceType,
  segment,
} from '../../plugin/index.js';
import type { ChangeRule } from '../shared/effects.js';
import { fieldsOf } from '../shared/fields.js';
import { idOf } from '../shared/identity.js';
import { metadataText } from '../shared/metadata.js';
import { byNamesakes } from '../shared/namesakes.js';
import { type RestApi, RestItem } from '../shared/rest-item.js';
import { type RestType, restResource } from '../shared/rest-resource.js';
import { clusters, listAll, nodeGroupsOf } from './api.js';

/** How long Magnum may take to store what it has accepted. */
const STORED_WITHIN_MS = 120_000;

export const flavorFor = (nodes: string): Prop<string | undefined> =>
  prop.string(`The flavor of ${nodes}.`).constraint('nova.flavor');
export const labels = prop.map("Settings for Magnum's driver.");
export const dockerVolumeSize = prop.integer("The size of each node's volume for containers, in GB.").range({ min: 1 });

export const whenFewer: ChangeRule = (next, previous) =>
  typeof next === 'number' && next >= Number(previous)
    ? undefined
    : dataLoss('Some nodes are deleted, with their disks.');

type NamedProps = Props & { name: Prop<string | undefined> };

export function magnumResource<S extends NamedProps>(declared: RestType<S>): ResourceType<S> {
  const { api, pathOf, properties, unsent = [] } = declared;
  const apiOf = (context: ReadContext<Infer<S>>): RestApi =>
    pathOf ? { ...api, collection: { ...api.collection, path: pathOf(context.properties) } } : api;
  const itemOf = (context: ReadContext<Infer<S>>): RestItem =>
    new RestItem(apiOf(context), context.cloud, idOf(context));
  const made = byNamesakes<Infer<S>>({
    noun: api.noun,
    idsNamed: async (context, name) =>
      (await listAll(context.cloud, apiOf(context))).flatMap((item) => (item.name === name ? String(item.uuid) : [])),
    async send(context, name) {
      const fields = fieldsOf(properties, context.properties, (property) => !unsent.includes(property));
      const body = { ...fields, labels: fields.labels && metadataText(context.values.get('labels')), name };
      return String((await context.cloud.service(api.service).post(apiOf(context).collection.path, body)).uuid);
    },
  });
  return restResource<S>({
    ...made,
    isWhole: (context) => itemOf(context).isWhole(),
    async create(context) {
      await made.create(context);
      const [item, giveUpAt] = [itemOf(context), Date.now() + STORED_WITHIN_MS];
      const stored = await context.waitFor<Document>(`the ${api.noun} ${item.id} to appear`, () =>
        Date.now() < giveUpAt ? item.read() : item.get(),
      );
      await item.ready(context, stored);
    },
    ...declared,
  });
}

/** The group of workers that a cluster is made with. A cluster's own `node_count` adds up all its groups. */
export async function defaultWorkers(cloud: Cloud, cluster: string): Promise<Document> {
  const found = (await listAll(cloud, nodeGroupsOf(cluster))).find(
    ({ is_default, role }) => is_default && role !== 'master',
  );
  if (!found) throw new Error(`The cluster ${cluster} has no default group of workers.`);
  return found;
}

export async function resize(
  context: Context<unknown>,
  cluster: string,
  nodegroup: string,
  node_count: number,
): Promise<void> {
  const [whole, group] = [
    new RestItem(clusters, context.cloud, cluster),
    new RestItem(nodeGroupsOf(cluster), context.cloud, nodegroup),
  ];
  await whole.idle(context);
  const before = await group.idle(context);
  if (before.node_count === node_count && !group.is('failed', before)) return;
  const path = `/clusters/${segment(cluster)}/actions/resize`;
  await group.service.post(path, { node_count, nodegroup }, { repeatable: true });
  // Magnum starts after its reply, so the earlier status may still show.
  await context.waitFor(`the node group ${nodegroup} to be resized`, async () => {
    const now = await group.get();
    return group.is('busy', now) || now.node_count !== before.node_count || now.updated_at !== before.updated_at;
  });
  await group.ready(context);
  await whole.idle(context);
}
