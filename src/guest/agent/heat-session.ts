// Calls Heat's REST API as a user that logs in first.
import { Field } from '../fields.js';
import { type Http, HttpError } from '../http.js';

export interface Login {
  readonly authUrl: string;
  readonly userId: string;
  readonly password: string;
  readonly projectId: string;
  readonly region: string | undefined;
  /** `NAME/ID`, encoded for a URL already. */
  readonly stackPath: string;
  readonly resource: string;
}

interface Session {
  readonly token: string;
  readonly endpoint: string;
}

const JSON_HEADERS = { 'content-type': 'application/json', accept: 'application/json' };
const sessions = new Map<string, Session>();

/** Polling and signalling name the same things, the second with a prefix. */
export function loginOf(source: Field, prefix = ''): Login {
  const text = (key: string): string => source.at(prefix + key).text();
  return {
    authUrl: text('auth_url'),
    userId: text('user_id'),
    password: text('password'),
    projectId: text('project_id'),
    region: source.at(`${prefix}region_name`).optionalText(),
    stackPath: text('stack_id'),
    resource: text('resource_name'),
  };
}

async function logIn(http: Http, { authUrl, userId, password, projectId, region }: Login): Promise<Session> {
  const identity = { methods: ['password'], password: { user: { id: userId, password } } };
  const body = JSON.stringify({ auth: { identity, scope: { project: { id: projectId } } } });
  const url = `${authUrl.replace(/(\/v3|\/v2\.0)?\/?$/, '')}/v3/auth/tokens`;
  const [token, text] = await http.send(
    { method: 'POST', url, headers: JSON_HEADERS, body },
    async (reply) => [String(reply.headers['x-subject-token']), await reply.body.text()] as const,
  );
  const isInRegion = (each: Field): boolean =>
    !region || ['region', 'region_id'].some((key) => each.at(key).value === region);
  const endpoint = Field.parse(text, 'The login')
    .at('token', 'catalog')
    .items()
    .filter((service) => service.at('type').value === 'orchestration')
    .flatMap((service) => service.at('endpoints').items())
    .find((each) => each.at('interface').value === 'public' && isInRegion(each));
  if (!endpoint) throw new Error(`The catalog has no public orchestration endpoint${region ? ` in ${region}` : ''}.`);
  return { token, endpoint: endpoint.at('url').text().replace(/\/$/, '') };
}

/** With a body it is a POST. The token is kept until it is refused. */
export async function callResource(http: Http, login: Login, leaf: string, body?: string): Promise<string> {
  const key = JSON.stringify(login);
  const kept = sessions.get(key);
  const session = kept ?? (await logIn(http, login));
  sessions.delete(key);
  const url = `${session.endpoint}/stacks/${login.stackPath}/resources/${encodeURIComponent(login.resource)}/${leaf}`;
  const headers = { ...JSON_HEADERS, 'x-auth-token': session.token };
  try {
    const text = await http.text({ method: body ? 'POST' : 'GET', url, headers, body });
    sessions.set(key, session);
    return text;
  } catch (error) {
    if (kept && error instanceof HttpError && error.status === 401) return callResource(http, login, leaf, body);
    throw error;
  }
}
