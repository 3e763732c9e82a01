// Keys that a template hands to its guests. They are Convect's own: Keystone never hears of them.
import { dataLoss, defineResource, isUnknown, prop, type ResourceState } from '../../plugin/index.js';
import { effectHandlers } from '../shared/effects.js';

const USER = 'AWS::IAM::User';
const POLICY = 'OS::Heat::AccessPolicy';

export const accessPolicy = defineResource({
  type: POLICY,
  description: "Limits a user's keys to some of the stack's resources.",
  local: true,
  properties: { AllowedResources: prop.list('Their names.').required() },
  check({ properties: { AllowedResources: names }, isInTemplate, report }) {
    for (const [index, name] of Array.isArray(names) ? names.entries() : []) {
      if (!isUnknown(name) && !(typeof name === 'string' && isInTemplate(name)))
        report.error(['AllowedResources', index], `The template has no resource ${JSON.stringify(name)}.`);
    }
  },
  referenceId: ({ name }) => name,
});

export const user = defineResource({
  type: USER,
  description: "Owns access keys, which read the metadata of the stack's resources as far as its policies allow.",
  local: true,
  properties: {
    Path: prop.string('Has no effect.'),
    Groups: prop.list('Has no effect.'),
    LoginProfile: prop.object('Has no effect: guests use keys.', { Password: prop.string('A password.').secret() }),
    Policies: prop.list(`The names of resources of the type ${POLICY}. Each must allow what a key reads.`),
  },
  check({ properties: { Policies: policies, Path, Groups, LoginProfile }, isInTemplate, report }) {
    for (const [name, value] of Object.entries({ Path, Groups, LoginProfile }))
      if (value !== undefined) report.warning(name, 'This has no effect.');
    for (const [index, policy] of Array.isArray(policies) ? policies.entries() : []) {
      if (typeof policy === 'string' && !isInTemplate(policy))
        report.error(['Policies', index], `The template has no resource "${policy}".`);
      else if (typeof policy === 'object')
        report.warning(['Policies', index], 'A policy document has no effect.', `Name an ${POLICY}.`);
    }
  },
});

function ownerOf({ properties, sibling }: ResourceState<{ UserName: string }>): { userStack: string; user: string } {
  const owner = sibling(properties.UserName);
  if (owner?.type !== USER) throw new Error(`${properties.UserName} is not an ${USER} of this stack.`);
  return { userStack: owner.stack.id, user: owner.name };
}

export const accessKey = defineResource({
  type: 'AWS::IAM::AccessKey',
  description: "A user's key for the CloudFormation API. Its reference is the key's id.",
  local: true,
  ...effectHandlers({ delete: dataLoss('Its secret is lost, and guests that hold it are shut out.') }),
  properties: {
    Serial: prop.integer('A new number replaces the key.'),
    UserName: prop.string('The user.').required(),
    Status: prop.string('An inactive key opens nothing.').oneOf('Active', 'Inactive'),
  },
  attributes: {
    UserName: { kind: 'string', description: 'The user.', compute: ({ properties }) => properties.UserName },
    SecretAccessKey: {
      kind: 'string',
      description: 'The secret.',
      secret: true,
      compute: ({ guest }) => guest.secretKey,
    },
  },
  create: (context) => context.record({ physicalId: context.guest.keyId, data: ownerOf(context) }),
  handover: {
    adopt(context) {
      context.keep(ownerOf(context));
      context.notice('the key opens nothing here. Give it a new "Serial" to get one that does.');
    },
  },
  async keyOpens({ properties, data }, { stackId, name }, find) {
    if (properties.Status === 'Inactive' || stackId !== data.userStack) return false;
    const owner = await find({ stackId, name: String(data.user) });
    if (!owner) return false;
    const names = ((owner.properties.Policies ?? []) as unknown[]).filter((policy) => typeof policy === 'string');
    const policies = await Promise.all(names.map((policy) => find({ stackId, name: policy })));
    return policies.every(
      (policy) =>
        policy?.type === POLICY && (policy.properties.AllowedResources as unknown[] | undefined)?.includes(name),
    );
  },
});
