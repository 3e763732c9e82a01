import { type Context, type Document, type Infer, prop } from '../../plugin/index.js';
import type { RestItem } from '../shared/rest-item.js';

const rule = {
  access_to: prop.string('An address range, a user or a certificate name.').required(),
  access_type: prop.string('What "access_to" is.').required().oneOf('ip', 'user', 'cert', 'cephx'),
  access_level: prop.string('What they may do. By default, rw.').oneOf('ro', 'rw'),
};

export const accessRules = prop.list('Who may mount it.', prop.object('A rule.', rule)).default([]).updatable();

type Rule = Infer<typeof rule>;

export const keyOf = ({ access_type, access_to, access_level = 'rw' }: Document): string =>
  `${access_type} ${access_to} ${access_level}`;

export const asProperty = ({ access_to, access_type, access_level }: Document): Document => ({
  access_to,
  access_type,
  access_level,
});

export async function rulesOf(item: RestItem): Promise<Document[]> {
  const reply = await item.service.post(`${item.path}/action`, { access_list: null }, { repeatable: true });
  return reply.access_list as Document[];
}

export async function setAccessRules(context: Context<{ access_rules: Rule[] }>, item: RestItem): Promise<void> {
  const wanted = new Map(context.properties.access_rules.map((each) => [keyOf(each), each]));
  const settled = (): Promise<Document[]> =>
    context.waitFor(`the access rules of the share ${item.id} to take effect`, async () => {
      const rules = await rulesOf(item);
      return rules.every(({ state }) => state === 'active' || state === 'error') && rules;
    });
  const act = (body: Document): Promise<unknown> => item.service.post(`${item.path}/action`, body);

  for (const each of await settled())
    if (!wanted.has(keyOf(each)) || each.state === 'error') await act({ deny_access: { access_id: each.id } });
  const present = new Set((await settled()).map(keyOf));
  for (const [key, each] of wanted) if (!present.has(key)) await act({ allow_access: each });
  const failed = (await settled()).find(({ state }) => state === 'error');
  if (failed) throw new Error(`The share ${item.id} could not apply the access rule "${keyOf(failed)}".`);
}
