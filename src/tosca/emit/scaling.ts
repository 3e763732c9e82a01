// Scaling policies. A server is moved into a group together with its ports, volumes and software.
import { stringifyJson, type Value, type ValueMap } from '../../template/index.js';
import { numberOf, Quantity, textOf, toValue } from '../read/data.js';
import { SECONDS } from '../read/units.js';
import type { Scaling, Trigger } from '../topology/policies.js';
import { attribute, Hot, parameter, type Resource, resource } from './hot.js';
import { mapReferences, type Reference } from './references.js';
import { serversOf } from './servers.js';
import type { Writer } from './writer.js';

const CONDITION_KEYS =
  'threshold comparison_operator granularity period evaluations aggregation_method method resource_type constraint';

const rewritten = <T>(members: T, change: (reference: Reference) => Value | undefined): T =>
  Object.fromEntries(mapReferences(toValue(members), change) as ValueMap) as T;

/** Tells the group's servers from all others in the metrics. */
const markOf = ({ id }: Scaling): object => ({ list_join: ['-', [parameter('OS::stack_id'), id]] });

/** Moves the members into a template of their own, and gives the properties that it needs. */
function lift(hot: Hot, members: ReadonlyMap<string, Resource>, member: Hot): Map<string, Value> {
  const passed = new Map<string, Value>();
  const names = new Map<string, string>();
  for (const [name, each] of members) {
    const properties = rewritten(each.body.properties, ({ kind, name: from, call }) => {
      if (kind !== 'get_param' && members.has(from)) return undefined;
      const input = kind === 'get_param' ? hot.parameters.get(from) : undefined;
      const whole = input ? toValue(parameter(from)) : call;
      const key = names.get(stringifyJson(whole)) ?? (input ? from : member.reserve(from.replace('OS::', 'parent_')));
      names.set(stringifyJson(whole), key);
      passed.set(key, whole);
      member.parameters.set(key, {
        body: { type: input?.body.type ?? 'string', hidden: input?.body.hidden },
        doc: input?.doc ?? each.doc,
      });
      return input ? call : toValue(parameter(key));
    });
    const depends_on = each.body.depends_on?.filter((other) => members.has(other));
    member.resources.set(name, { ...each, body: { ...each.body, depends_on, properties } });
  }
  return passed;
}

/** What referred to a member now gets a list, with a value for each copy. */
function redirect(hot: Hot, members: ReadonlyMap<string, Resource>, group: string, member: Hot): void {
  const change = ({ kind, name, call }: Reference): Value | undefined => {
    const { doc } = (kind !== 'get_param' && members.get(name)) || {};
    if (!doc) return undefined;
    const output = member.reserve(`${name}_${kind === 'get_attr' ? 'value' : 'id'}`);
    member.outputs.set(output, { body: { value: call }, doc });
    return toValue(attribute(group, 'outputs_list', output));
  };
  for (const output of hot.outputs.values()) output.body = rewritten(output.body, change);
  for (const { body } of hot.resources.values()) {
    body.properties = rewritten(body.properties, change);
    body.depends_on = body.depends_on?.map((name) => (members.has(name) ? group : name));
  }
}

/** Gives the names of the policies that scale out and in, unless the group's size is fixed. */
function addGroup(writer: Writer, policy: Scaling, files: Map<string, Hot>): string[] {
  const { hot } = writer;
  const { id, doc, min, max, initial, increment, cooldown } = policy;
  const servers = serversOf(writer, policy);
  for (const server of servers) {
    const { properties } =
      hot.resources.get(writer.nameOf(server))?.body ?? doc.fail(`Another policy scales "${server.name}" already`);
    if (writer.solved.policies.triggers.length > 0)
      properties.metadata = {
        ...Object.fromEntries(toValue(properties.metadata ?? {}) as ValueMap),
        'metering.server_group': markOf(policy),
      };
  }
  const members = new Map([...hot.resources].filter(([, { server }]) => servers.some((each) => each === server)));
  for (const name of members.keys()) hot.resources.delete(name);
  const [group, member] = [hot.reserve(`${id}_group`), new Hot(`One member of ${id}.`)];
  for (const name of hot.parameters.keys()) member.reserve(name);
  redirect(hot, members, group, member);

  const [first] = members.values();
  const isAlone = members.size === 1 && member.outputs.size === 0;
  const file = `${group.replace(/[^\p{L}\p{N}_-]/gu, '_')}.yaml`;
  if (!isAlone) files.set(file, member);
  const definition = isAlone
    ? { type: first?.body.type, properties: first?.body.properties }
    : { type: file, properties: lift(hot, members, member) };
  const depends_on = [...members.values()]
    .flatMap(({ body }) => body.depends_on ?? [])
    .filter((name) => !members.has(name));
  const properties = { min_size: min, max_size: max, desired_capacity: initial, cooldown, resource: definition };
  hot.resources.set(group, {
    body: { type: 'OS::Heat::AutoScalingGroup', depends_on, properties },
    doc,
    comments: isAlone ? first?.comments : [],
  });
  const addPolicy = (suffix: string, scaling_adjustment: number): string => {
    const name = hot.reserve(`${id}_${suffix}`);
    const step = {
      auto_scaling_group_id: resource(group),
      adjustment_type: 'change_in_capacity',
      scaling_adjustment,
      cooldown,
    };
    hot.resources.set(name, { body: { type: 'OS::Heat::ScalingPolicy', properties: step }, doc });
    return name;
  };
  return increment === 0 ? [] : [addPolicy('scale_out', increment), addPolicy('scale_in', -increment)];
}

function addAlarm(
  { hot }: Writer,
  { id, doc, policy, targets, scope }: Trigger,
  groups: ReadonlyMap<Scaling, string[]>,
): void {
  doc.only('metric', 'meter_name', 'event', 'event_type', 'condition', 'action');
  const condition = doc.get('condition').only(...CONDITION_KEYS.split(' '));
  const actions = doc
    .get('action')
    .several()
    .map((each) => (each.isMap ? each.unsupported('an action other than the name of a scaling policy') : each.text()));
  const inScope = [...groups.keys()].filter((each) => each.scope === scope);
  const own = inScope.filter(({ name }) => (actions.length > 0 ? actions : [policy]).includes(name));
  const implied = inScope.filter((each) => targets.length === 0 || each.targets.some((node) => targets.includes(node)));
  const [scaling, another] = own.length > 0 || actions.length > 0 ? own : implied;
  if (!scaling || another || actions.length > 1)
    throw doc.get('action').fail('The action must name one scaling policy');
  const operator = condition.get('comparison_operator').optionalText() ?? 'gt';
  const [out = '', back = ''] = groups.get(scaling) ?? [];
  const period = condition.get('granularity', 'period');
  const properties = {
    description: condition.get('constraint').isMap
      ? condition.get('constraint').unsupported('a constraint beside a threshold')
      : condition.get('constraint').optionalText(),
    metric: doc.get('metric', 'meter_name').text(),
    resource_type: condition.get('resource_type').optionalText() ?? 'instance',
    query: { str_replace: { template: '{"=": {"server_group": "GROUP"}}', params: { GROUP: markOf(scaling) } } },
    aggregation_method:
      condition
        .get('aggregation_method', 'method')
        .optionalText()
        ?.replace(/^(average|avg)$/, 'mean') ?? 'mean',
    granularity: numberOf(Quantity.parse(textOf(period.value), SECONDS) ?? period.value),
    evaluation_periods: condition.get('evaluations').value,
    comparison_operator: operator,
    threshold: condition.get('threshold').value,
    alarm_actions: [attribute(operator.startsWith('l') ? back : out, 'alarm_url')],
  };
  hot.resources.set(hot.reserve(id), {
    body: { type: 'OS::Aodh::GnocchiAggregationByResourcesAlarm', properties },
    doc,
  });
}

/** Gives the templates of members that are more than a server, by the names of their files. */
export function addScaling(writer: Writer): Map<string, Hot> {
  const { scalings, triggers } = writer.solved.policies;
  const files = new Map<string, Hot>();
  const groups = new Map(scalings.map((policy) => [policy, addGroup(writer, policy, files)]));
  for (const trigger of triggers) writer.scope.world.findings.attempt(() => addAlarm(writer, trigger, groups));
  return files;
}
