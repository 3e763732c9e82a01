// The remote commands as methods, for programs. The library's `Stacks` and the command line use it.
import type { StackInput } from '../loader/input.js';
import type { PublishScope } from '../registry/registry.js';
import type { Json } from '../template/index.js';
import type { TypeSetting } from './commands/types.js';
import type { PlanTarget, Target } from './goals/targets.js';
import type { InputOf, RemoteName, ResultOf, Run } from './table.js';

type Options<Name extends RemoteName, Given extends string = 'stack'> = Omit<InputOf<Name>, Given>;
type Reply<Name extends RemoteName> = Promise<ResultOf<Name>>;

export type UpOptions = Options<'up', 'stack' | 'target'>;
export type PublishOptions = Options<'publish', 'name' | 'input'>;

/** Wherever a method takes `stack`, that is the stack's name or its id. */
export class Client {
  /** `reveal` says whether secret outputs are plain where a call does not say. */
  constructor(
    private readonly run: Run<RemoteName>,
    private readonly reveal = false,
  ) {}

  list(): Reply<'list'> {
    return this.run('list', {});
  }

  show(stack: string, options?: Options<'show'>): Reply<'show'> {
    return this.run('show', { reveal: this.reveal, ...options, stack });
  }

  outputs(stack: string, options?: Options<'outputs'>): Reply<'outputs'> {
    return this.run('outputs', { reveal: this.reveal, ...options, stack });
  }

  resources(stack: string): Reply<'resources'> {
    return this.run('resources', { stack });
  }

  events(stack: string, options?: Options<'events'>): Reply<'events'> {
    return this.run('events', { ...options, stack });
  }

  timing(stack: string): Reply<'timing'> {
    return this.run('timing', { stack });
  }

  history(stack: string): Reply<'history'> {
    return this.run('history', { stack });
  }

  snapshots(stack: string): Reply<'snapshots'> {
    return this.run('snapshots', { stack });
  }

  plan(stack: string, target: PlanTarget, options?: Options<'plan', 'stack' | 'target'>): Reply<'plan'> {
    return this.run('plan', { ...options, stack, target });
  }

  up(stack: string, target: Target, options?: UpOptions): Reply<'up'> {
    return this.run('up', { ...options, stack, target });
  }

  showSaved(stack: string, saved: string): Reply<'showSaved'> {
    return this.run('showSaved', { stack, saved });
  }

  applySaved(stack: string, saved: string): Reply<'applySaved'> {
    return this.run('applySaved', { stack, saved });
  }

  stacksRead(stack: string, input?: StackInput): Reply<'stacksRead'> {
    return this.run('stacksRead', { stack, input });
  }

  down(stack: string, options?: Options<'down'>): Reply<'down'> {
    return this.run('down', { ...options, stack });
  }

  act(stack: string, action: InputOf<'act'>['action']): Reply<'act'> {
    return this.run('act', { stack, action });
  }

  cancel(stack: string, options?: Options<'cancel'>): Reply<'cancel'> {
    return this.run('cancel', { ...options, stack });
  }

  takeSnapshot(stack: string, name?: string | null): Reply<'takeSnapshot'> {
    return this.run('takeSnapshot', { stack, name });
  }

  deleteSnapshot(stack: string, snapshot: string): Promise<void> {
    return this.run('deleteSnapshot', { stack, snapshot });
  }

  markHealth(stack: string, resource: string, unhealthy: boolean, reason?: string): Promise<void> {
    return this.run('markHealth', { stack, resource, unhealthy, reason });
  }

  signal(stack: string, resource: string, payload?: Json, idempotencyKey?: string): Promise<void> {
    return this.run('signal', { stack, resource, payload, idempotencyKey });
  }

  hooks(stack: string): Reply<'hooks'> {
    return this.run('hooks', { stack });
  }

  clearHook(stack: string, resource: string, hook: string): Promise<void> {
    return this.run('clearHook', { stack, resource, hook });
  }

  protect(stack: string, resources: readonly string[], isProtected: boolean): Reply<'protect'> {
    return this.run('protect', { stack, resources, isProtected });
  }

  validate(input: StackInput): Reply<'validate'> {
    return this.run('validate', { input });
  }

  listTypes(): Reply<'listTypes'> {
    return this.run('listTypes', {});
  }

  describeType(type: string, setting?: TypeSetting): Reply<'describeType'> {
    return this.run('describeType', { type, setting });
  }

  generate(type: string): Reply<'generate'> {
    return this.run('generate', { type });
  }

  listTemplates(type?: string): Reply<'listTemplates'> {
    return this.run('listTemplates', { type });
  }

  showTemplate(name: string, scope?: PublishScope): Reply<'showTemplate'> {
    return this.run('showTemplate', { name, scope });
  }

  publish(name: string, input: StackInput, options: PublishOptions): Reply<'publish'> {
    return this.run('publish', { ...options, name, input });
  }

  unpublish(name: string, scope?: PublishScope): Promise<void> {
    return this.run('unpublish', { name, scope });
  }

  prepareAbandon(stack: string): Reply<'prepareAbandon'> {
    return this.run('prepareAbandon', { stack });
  }

  abandon(stack: string, revision?: string): Reply<'abandon'> {
    return this.run('abandon', { stack, revision });
  }

  adopt(name: string, document: string, options?: Options<'adopt', 'name' | 'document'>): Reply<'adopt'> {
    return this.run('adopt', { ...options, name, document });
  }

  findUnmanaged(selection: InputOf<'findUnmanaged'> = {}): Reply<'findUnmanaged'> {
    return this.run('findUnmanaged', selection);
  }

  importOne(
    stack: string,
    id: string,
    path: string,
    options?: Options<'importOne', 'stack' | 'id' | 'path'>,
  ): Reply<'importOne'> {
    return this.run('importOne', { ...options, stack, id, path });
  }

  forget(stack: string, resource: string, options?: Options<'forget', 'stack' | 'resource'>): Reply<'forget'> {
    return this.run('forget', { ...options, stack, resource });
  }

  move(stack: string, resource: string, to: string, toStack?: string): Reply<'move'> {
    return this.run('move', { stack, resource, to, toStack });
  }
}
