// Tells a load balancer or a cluster manager of a group's members.
import { hash } from 'node:crypto';
import {
  type Infer,
  type Json,
  type MemberView,
  prop,
  type RolloutContext,
  reveal,
  toPlain,
  type Value,
  WEBHOOK_URL,
} from '../../plugin/index.js';

const members = {
  url: prop.string('Where the list of members is posted whenever it changes.').required().constraint(WEBHOOK_URL),
  secret: prop.string('The key with which each delivery is signed.').secret(),
  attributes: prop.list("The members' attributes to send.", prop.string('An attribute.')).default([]),
  drain_timeout: prop
    .integer('How many seconds a member that leaves is kept, at most, until the webhook answers with success.')
    .range({ min: 0 })
    .default(0),
};

export const memberWebhook = prop.object("A system outside that is told of the group's members.", members).updatable();

const plain = (value: Value): Json => toPlain(reveal(value)) as Json;

export async function tellOfMembers(
  context: RolloutContext<unknown>,
  webhook: Infer<typeof members> | undefined,
): Promise<void> {
  if (!webhook) return;
  const { nested, notices, name, stack } = context;
  const describe = (view: MemberView): Json => ({
    name: view.member.name,
    id: plain(view.reference()),
    attributes: Object.fromEntries(webhook.attributes.map((each) => [each, plain(view.attribute(each, []))])),
  });
  const isWell = ({ member }: MemberView): boolean => !member.failed;
  const staying = nested.members().map(
    (member): MemberView => ({
      member,
      reference: () => nested.reference(member.name),
      attribute: (each, path) => nested.attribute(member.name, each, path),
    }),
  );
  const lists = await context.read(() => ({
    members: staying.filter(isWell).map(describe),
    leaving: context.leaving.filter(isWell).map(describe),
  }));

  const digest = hash('sha256', JSON.stringify([webhook.url, lists.members]));
  if (context.data.told !== digest) {
    const payload = { stack_id: stack.id, stack_name: stack.name, group: name, ...lists };
    const notice = notices.send(webhook, 'convect.group.members', payload);
    await context.record({ data: { told: digest, notice, toldAt: Date.now() } });
  }
  if (lists.leaving.length === 0) return;
  const deadline = Number(context.data.toldAt) + webhook.drain_timeout * 1000;
  await context.waitFor(
    'the members that leave to drain',
    async () => Date.now() >= deadline || !(await notices.isWaiting(String(context.data.notice))),
  );
}
