// An owner's side of a signal.
import type { SignalContext } from '../plugin/index.js';
import type { Json } from '../template/index.js';
import { signalHandlersOf } from './creation-policy.js';
import { messageOf } from './errors.js';
import { type Instance, mergeData } from './instance.js';
import { InstanceState, type Properties } from './resource-state.js';
import type { Run } from './run.js';
import { safeReason } from './secrets.js';

class Signalled extends InstanceState implements SignalContext<Properties> {
  constructor(
    private readonly run: Run,
    instance: Instance,
    readonly time: number,
  ) {
    super(run.session, instance);
  }

  get isReconverging(): boolean {
    return this.instance.progress.due !== undefined;
  }

  get set(): SignalContext<Properties>['set'] {
    const { run, instance } = this;
    return (data) => {
      mergeData(instance, data);
      run.journal.touch(instance);
      run.markChanged(instance);
    };
  }

  get tell(): SignalContext<Properties>['tell'] {
    const { run, time } = this;
    return (reference, message) => {
      const other = run.session.siblings.find(reference);
      const hear = other && run.session.typeOf(other).handlers.hear;
      if (!other || !hear) throw new Error(`"${reference}" is not a resource of this stack that can take this.`);
      return hear(new Signalled(run, other, time), message);
    };
  }

  get reconverge(): SignalContext<Properties>['reconverge'] {
    const { run, instance } = this;
    return () => {
      instance.progress.due = (instance.progress.due ?? 0) + 1;
      run.tree.due.add(instance);
      run.journal.touch(instance);
    };
  }
}

export function receiveSignal(run: Run, instance: Instance, payload: Json, time: number): void {
  const say = (status: 'COMPLETE' | 'FAILED', text: string): void =>
    run.journal.note(instance, { action: 'SIGNAL', status, reason: safeReason(text, run.secretsAround(instance)) });
  try {
    say(
      'COMPLETE',
      signalHandlersOf(run.session.catalog, instance)?.receive(new Signalled(run, instance, time), payload) ?? '',
    );
  } catch (error) {
    say('FAILED', messageOf(error));
  }
}
