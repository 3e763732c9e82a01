// What all alarms share. Each kind adds a rule.
import {
  type Context,
  type Document,
  type Infer,
  type Prop,
  type Props,
  prop,
  type ReadContext,
  type ResourceType,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { fieldsOf } from '../shared/fields.js';
import { idOf, onlyId } from '../shared/identity.js';
import { driftedFields, sameSet } from '../shared/observed.js';
import { makeOnce } from '../shared/patience.js';
import { withSecrets } from '../shared/secrets.js';

const SERVICE = 'alarm';
const STATES = ['alarm', 'ok', 'insufficient_data'] as const;

const actions = (state: string): Prop<unknown[] | undefined> =>
  prop.list(`URLs to call when the state becomes "${state}".`).updatable();
const queues = (state: string): Prop<string[]> =>
  prop
    .list(`Zaqar queues to post to when the state becomes "${state}".`, prop.string('A queue.'))
    .default([])
    .updatable();

const settings = {
  description: prop.string('What it is for.').updatable(),
  enabled: prop.boolean('Whether it is evaluated.').default(true).updatable(),
  repeat_actions: prop.boolean('Acts at each evaluation, not only when the state changes.').default(true).updatable(),
  severity: prop.string('How serious it is.').default('low').oneOf('low', 'moderate', 'critical').updatable(),
  time_constraints: prop
    .list(
      'When it is evaluated. By default, always.',
      prop.object('A recurring period.', {
        name: prop.string('Its name.').required(),
        start: prop.string('When it starts, as a cron expression.').required().constraint('cron_expression'),
        description: prop.string('What it is for.'),
        duration: prop.integer('How long it lasts, in seconds.').required().range({ min: 0 }),
        timezone: prop.string('The time zone of "start".').constraint('timezone'),
      }),
    )
    .default([]),
};

const common = {
  ...settings,
  alarm_actions: actions('alarm'),
  ok_actions: actions('ok'),
  insufficient_data_actions: actions('insufficient data'),
  alarm_queues: queues('alarm'),
  ok_queues: queues('ok'),
  insufficient_data_queues: queues('insufficient data'),
};

type Common = Infer<typeof common>;

interface AlarmType<S extends Props> extends Pick<ResourceType, 'type' | 'description' | 'deprecated'> {
  /** Aodh's name for this kind of alarm. */
  readonly kind: string;
  /** Those of the rule. */
  readonly properties: S;
  /** The rule, where it is not just the properties as fields. */
  rule?(properties: Infer<S>): Document;
  /** Corrects the drift that the rule's fields show. */
  drift?(found: Document, rule: Document, properties: Infer<S>): Document;
}

const queueUrl = (queue_name: string): string => `trust+zaqar://?${new URLSearchParams({ queue_name })}`;
const isQueueUrl = (url: string): boolean => url.startsWith('trust+zaqar:');

function urlsFor(properties: Common, state: (typeof STATES)[number]): string[] {
  const given = (properties[`${state}_actions`] ?? []).filter(Boolean).map(String);
  return [...new Set([...given, ...properties[`${state}_queues`].map(queueUrl)])];
}

/** Aodh keeps no order among actions, and rewrites the start of a queue's URL. */
function actionDrift(properties: Common, alarm: Document): Document {
  const comparable = (urls: string[]): string[] =>
    urls.map((url) => (isQueueUrl(url) ? url.replace(/:\/*/, ':') : url));
  const differing = STATES.filter(
    (state) =>
      !sameSet(comparable((alarm[`${state}_actions`] ?? []) as string[]), comparable(urlsFor(properties, state))),
  );
  return Object.fromEntries(differing.map((state) => [`${state}_actions`, alarm[`${state}_actions`]]));
}

const pathOf = (context: ReadContext<unknown>): string => `/alarms/${segment(idOf(context))}`;
const read = (context: ReadContext<unknown>): Promise<Document | undefined> =>
  unlessGone(context.cloud.service(SERVICE).get(pathOf(context)));

async function find(context: ReadContext<unknown>): Promise<string | undefined> {
  const query = { 'q.field': 'name', 'q.op': 'eq', 'q.value': context.defaultName() };
  const alarms = await context.cloud.service(SERVICE).get<Document[]>('/alarms', { query });
  return onlyId(alarms.map(({ alarm_id }) => ({ id: alarm_id })));
}

/** Aodh takes only whole alarms. */
async function put(context: Context<unknown>, next: (current: Document) => Document): Promise<void> {
  const aodh = context.cloud.service(SERVICE);
  await aodh.put(pathOf(context), next(await aodh.get(pathOf(context))));
}

export function alarmResource<S extends Props>(declared: AlarmType<S>): ResourceType {
  const { kind, properties: own, rule = (given) => fieldsOf(own, given), drift, ...about } = declared;
  const ruleField = `${kind}_rule`;
  const fields = (properties: Document): Document => ({
    ...fieldsOf(settings, properties),
    ...Object.fromEntries(STATES.map((state) => [`${state}_actions`, urlsFor(properties as Common, state)])),
    type: kind,
    [ruleField]: rule(properties as Infer<S>),
  });

  return {
    ...about,
    service: SERVICE,
    properties: { ...own, ...common },
    find,
    // Actions are signed URLs, as a rule.
    read: async (context) =>
      withSecrets(await read(context), (member) => /^(alarm|ok|insufficient_data)_actions$/.test(member)),
    async create(context) {
      if (context.physicalId !== undefined) return;
      const alarm = { ...fields(context.properties), name: context.defaultName() };
      const send = async (): Promise<string> =>
        String((await context.cloud.service(SERVICE).post('/alarms', alarm)).alarm_id);
      await context.record({ physicalId: await makeOnce(context, send, () => find(context)) });
    },
    update: (context) => put(context, ({ name, state }) => ({ ...fields(context.properties), name, state })),
    suspend: (context) => put(context, (current) => ({ ...current, enabled: false })),
    resume: (context) => put(context, (current) => ({ ...current, enabled: context.properties.enabled })),
    async delete(context) {
      if (context.physicalId !== undefined) await unlessGone(context.cloud.service(SERVICE).delete(pathOf(context)));
    },
    async observe(context) {
      const alarm = await read(context);
      if (!alarm) return undefined;
      const { properties } = context;
      const actualRule = (alarm[ruleField] ?? {}) as Document;
      const found = driftedFields(own, properties, actualRule, () => true);
      return {
        ...driftedFields(settings, properties, alarm, () => true),
        ...(drift?.(found, actualRule, properties as Infer<S>) ?? found),
        ...actionDrift(properties as Common, alarm),
      };
    },
  };
}
