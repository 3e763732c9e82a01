// A user of the API, who tries any of its processes and logs in again when needed.
import { connect } from '../../src/openstack/index.js';

export class Client {
  constructor(world, user, dice) {
    Object.assign(this, { world, user, dice });
  }

  async logIn() {
    const session = connect({ name: this.user, ...this.world.cloud.own.cloudConfig(this.user) });
    this.token = await session.token().finally(() => session.close());
  }

  /** The status is 0 if there was no answer. */
  async call(method, path, body, headers = {}) {
    const { world } = this;
    if (!this.token) await this.logIn();
    const api = this.dice.pick(world.apis);
    const epoch = world.databaseEpoch;
    api.requests = (api.requests ?? 0) + 1;
    const reply = await fetch(`${api.url}/v1/-${path}`, {
      method,
      headers: { 'x-auth-token': this.token, 'content-type': 'application/json', ...headers },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(120_000),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch((error) => {
        world.tally.check(error.name !== 'TimeoutError', `${method} ${path} got no answer in two minutes.`);
        return { status: 0, text: '' };
      });
    api.requests--;
    const { status, text } = reply;
    world.tally.check(status !== 500, `${api.name} answered 500 to ${method} ${path}.`);
    if (epoch % 2 === 1 && epoch === world.databaseEpoch && status !== 0 && status !== 401) {
      world.tally.check(status === 503, `With the database down, ${method} ${path} gave ${status}: ${text}`);
      world.tally.count('requests answered 503 while the database was down');
    }
    if (status === 401 || status === 503) this.token = undefined;
    return { ...reply, isAccepted: status >= 200 && status < 300, isInDoubt: status === 0 || status > 500 };
  }
}
