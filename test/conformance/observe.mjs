// What a case is given: a small client of the Heat API, and `see` to put an observation on record.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 180_000;

/** Runs one case, deletes its stacks, and returns what it saw. The server's reasons for failures go into `notes`. */
export async function observe({ url, token }, run, notes) {
  const seen = {};
  const paths = [];

  function see(label, value) {
    if (label in seen) throw new Error(`the case sees "${label}" twice`);
    seen[label] = JSON.parse(JSON.stringify(value ?? null));
  }

  /** With `redirect: 'manual'`, a redirect is not followed and `location` says where it leads. */
  async function call(method, path, body, { redirect } = {}) {
    const headers = {
      accept: 'application/json',
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...(token && { 'x-auth-token': token }),
    };
    const reply = await fetch(url + path, {
      method,
      headers,
      body: JSON.stringify(body),
      redirect,
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const json = await reply.json().catch(() => undefined);
    if (reply.status >= 400) notes.push(`${reply.status} ${json?.error?.message ?? ''}`);
    return { status: reply.status, json, location: reply.headers.get('location') };
  }

  /** Polls more slowly as time passes, and leaves a slow server time for its work. */
  async function until(what, condition) {
    for (const started = Date.now(); Date.now() - started < PATIENCE_MS; ) {
      const asked = Date.now();
      const value = await condition();
      if (value) return value;
      await sleep(Math.min(1500, Math.max(5 + (Date.now() - started) / 8, 4 * (Date.now() - asked))));
    }
    throw new Error(`no ${what} in ${PATIENCE_MS / 1000} s`);
  }

  function stackAt(name, id) {
    const path = `/stacks/${name}/${id}`;
    const stack = {
      name,
      id,
      path,
      call: (method, rest, body) => call(method, path + rest, body),
      show: async () => (await call('GET', path)).json.stack,
      resources: async (depth = 0) => (await call('GET', `${path}/resources?nested_depth=${depth}`)).json.resources,
      outputs: async () =>
        Object.fromEntries(
          ((await stack.show()).outputs ?? []).map((o) => [o.output_key, o.output_error ? 'error' : o.output_value]),
        ),
      /** Waits until nothing is in progress and `changed` holds; gives the status. */
      async settle(changed = () => true) {
        const state = await until('settled stack', async () => {
          const now = (await call('GET', `${path}?resolve_outputs=false`)).json.stack;
          return !now.stack_status.endsWith('IN_PROGRESS') && changed(now) && now;
        });
        if (!state.stack_status.endsWith('COMPLETE') || state.stack_status.startsWith('ROLLBACK'))
          notes.push(state.stack_status_reason);
        return state.stack_status;
      },
      /** Sends a request and waits for the operation that it starts; gives the status, or the HTTP code of a refusal. */
      async act(method, rest, body) {
        const newest = async () => (await call('GET', `${path}/events?sort_dir=desc&limit=1`)).json?.events?.[0]?.id;
        const before = await newest();
        const { status } = await call(method, path + rest, body);
        if (status >= 400) return status;
        if (method === 'DELETE') return stack.settle((now) => now.stack_status.startsWith('DELETE'));
        await until('new event', async () => (await newest()) !== before);
        return stack.settle();
      },
      update: (template, more) => stack.act('PUT', '', { template, ...more }),
      delete: () => stack.act('DELETE', ''),
    };
    return stack;
  }

  /** Starts a create without waiting. A refused stack has only `refused`, the HTTP code. */
  async function start(template, more) {
    const stack_name = more?.stack_name ?? `case-${randomUUID().slice(0, 8)}`;
    const { status, json } = await call('POST', '/stacks', { stack_name, template, ...more });
    if (status >= 400) return { refused: status };
    const stack = stackAt(stack_name, json.stack.id);
    paths.push(stack.path);
    return stack;
  }

  async function create(template, more) {
    const stack = await start(template, more);
    return stack.refused ? stack : Object.assign(stack, { status: await stack.settle() });
  }

  /** Sees a template's outputs, or "error". An engine may find a fault earlier than Heat does; a 5xx never counts. */
  async function evaluate(template, more, label = 'outputs') {
    const stack = await create(template, more);
    if (stack.refused >= 500) throw new Error(`HTTP ${stack.refused}`);
    const outputs = stack.status === 'CREATE_COMPLETE' && (await stack.outputs());
    see(label, !outputs || Object.values(outputs).includes('error') ? 'error' : outputs);
  }

  try {
    await run({ see, call, until, start, create, evaluate, sleep });
    return seen;
  } finally {
    for (const path of paths) await call('DELETE', path).catch(() => {});
  }
}
