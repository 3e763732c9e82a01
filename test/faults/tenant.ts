// One user's work: stack after stack is created, updated, signalled and deleted. It notes all that was accepted.
import { chance, until } from './chance.js';
import { Client } from './client.js';
import { stackBody } from './template.js';

const USERS = ['demo', 'other', 'admin'];
const STUCK_SECONDS = 300;

export class Tenant {
  /** Each has its `name`, `id`, `accepted` requests, and a count of `signals`. */
  stacks = [];

  constructor(world, number) {
    Object.assign(this, { world, number, dice: chance(world.options.seed, `tenant ${number}`) });
    this.client = new Client(world, USERS[number % USERS.length], chance(world.options.seed, `client ${number}`));
    this.steps = this.lives();
  }

  /** Yields wherever a round may end. */
  async *lives() {
    for (const { dice } = this; ; ) {
      const stack = await this.create();
      // Some are deleted half made.
      if (dice.next() < 0.15) await dice.pause(200, 3000);
      else {
        yield await this.settle(stack);
        for (let left = dice.between(0, 2); left > 0; left--) {
          await this.signal(stack);
          await this.update(stack);
          await this.signal(stack);
          if (dice.next() < 0.3) await dice.pause(100, 1500).then(() => this.update(stack));
          yield await this.settle(stack);
        }
      }
      yield await this.remove(stack);
    }
  }

  async workWhile(goesOn) {
    while (goesOn()) await this.steps.next();
  }

  /** Repeats a request until it is accepted, or refused with `doneStatus` because an unanswered one was carried out. */
  async insist(what, send, doneStatus) {
    let isInDoubt = false;
    const reply = await until(STUCK_SECONDS, async () => {
      const { status, text, ...reply } = await send();
      if (reply.isAccepted || (isInDoubt && status === doneStatus)) return reply;
      isInDoubt ||= reply.isInDoubt;
      if (reply.isInDoubt || status === 401) return this.dice.pause(100, 400);
      this.world.tally.check(false, `${what} was refused with ${status}: ${text}`);
      return reply;
    });
    if (!reply) throw new Error(`${what} was never accepted.`);
    if (reply.isAccepted) this.world.tally.count(`accepted: ${what.split(' ')[0]}`);
    return reply.isAccepted;
  }

  /** With `resources`, the stack has only those. */
  async create(resources) {
    const name = `stack${this.number}x${this.stacks.length}`;
    const stack = { name, version: 1, accepted: [], signals: 0 };
    const body = stackBody(1);
    if (resources) body.template.resources = resources;
    const send = () => this.client.call('POST', '/stacks', { stack_name: name, ...body });
    if (await this.insist(`create ${name}`, send, 409)) stack.accepted.push('CREATE 1');
    const named = (db) => db.selectFrom('stacks').select('id').where('name', '=', name).executeTakeFirst();
    const row = await until(STUCK_SECONDS, () => this.world.read(named));
    if (!row) throw new Error(`${name} was accepted, but is not in the store.`);
    this.stacks.push(Object.assign(stack, { id: row.id, path: `/stacks/${name}/${row.id}` }));
    return stack;
  }

  async update(stack) {
    const send = () => this.client.call('PUT', stack.path, stackBody(++stack.version));
    if (await this.insist(`update ${stack.name}`, send)) stack.accepted.push(`UPDATE ${stack.version}`);
  }

  /** Some are sent again even though they were accepted, as by a sender that lost the reply. */
  async signal(stack) {
    const headers = { 'idempotency-key': `signal ${stack.signals++}` };
    const send = () => this.client.call('POST', `${stack.path}/resources/grow/signal`, {}, headers);
    await this.insist(`signal ${stack.name}`, send);
    if (this.dice.next() < 0.5 && (await this.insist(`repeat ${stack.name}`, send)))
      this.world.tally.land('a signal is repeated');
  }

  /** A twin goes with the first update after it has turned up. */
  async outlastLateCreates() {
    const stack = this.stacks.at(-1);
    if (!stack || stack.isDeleted || !this.world.lateCreates.has(stack.name)) return;
    await this.world.lateCreates.get(stack.name);
    await this.update(stack);
    await this.settle(stack);
  }

  async remove(stack) {
    this.world.ending.add(stack.name);
    await this.world.lateCreates.get(stack.name);
    if (await this.insist(`delete ${stack.name}`, () => this.client.call('DELETE', stack.path), 404))
      stack.accepted.push(`DELETE ${stack.version}`);
    stack.isDeleted = true;
    await this.settle(stack);
  }

  /** Waits until the stack is at rest, with nothing in its inbox. It must have got there unaided. */
  async settle({ id, name }) {
    const atRest = (db) =>
      db
        .selectFrom('stacks')
        .innerJoin('roots', 'roots.id', 'stacks.id')
        .select(['action', 'status', 'reason'])
        .where('stacks.id', '=', id)
        .where('status', '!=', 'IN_PROGRESS')
        .where('holder', 'is', null)
        .where('scaling', 'is', null)
        .where('stacks.id', 'not in', db.selectFrom('inbox').select('rootId'))
        .executeTakeFirst();
    const row = await until(STUCK_SECONDS, () => this.world.read(atRest));
    if (!row) throw new Error(`${name} is still in progress after ${STUCK_SECONDS} s.`);
    this.world.tally.check(row.status === 'COMPLETE', `${name} is ${row.action}_${row.status}: ${row.reason}`);
  }

  async removeAll() {
    for (const stack of this.stacks) if (!stack.isDeleted) await this.remove(stack);
  }
}
