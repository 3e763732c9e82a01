// An owner's side of a signal.

import { isJsonMap, type SignalContext } from '../../plugin/index.js';
import type { Json, Value } from '../../template/index.js';
import { findByReference, InstanceState } from '../evaluate/resource-state.js';
import { messageOf } from '../model/errors.js';
import { type Instance, mergeData } from '../model/instance.js';
import type { Properties } from '../model/properties.js';
import { safeReason } from '../model/secrets.js';
import type { Run } from '../run/run.js';
import { secretsOfTree } from '../run/tree-secrets.js';
import { signalHandlersOf } from './creation-policy.js';
import { markChanged } from './refresh-metadata.js';
import { requestResize } from './resize.js';

class Signalled extends InstanceState implements SignalContext<Properties> {
  constructor(
    private readonly run: Run,
    instance: Instance,
    readonly time: number,
  ) {
    super(run.evaluator, instance);
  }

  get isReconverging(): boolean {
    return this.instance.features.due !== undefined;
  }

  get set(): SignalContext<Properties>['set'] {
    const { run, instance } = this;
    return (data) => {
      mergeData(instance, data);
      run.journal.touch(instance);
      markChanged(run, instance);
    };
  }

  get tell(): SignalContext<Properties>['tell'] {
    const { run, time } = this;
    return (reference, message) => {
      const other = findByReference(run.evaluator, reference);
      const hear = other && run.evaluator.typeOf(other).handlers.hear;
      if (!other || !hear) throw new Error(`"${reference}" is not a resource of this stack that can take this.`);
      return hear(new Signalled(run, other, time), message);
    };
  }

  get reconverge(): SignalContext<Properties>['reconverge'] {
    return () => requestResize(this.run, this.instance);
  }
}

export function receiveSignal(run: Run, instance: Instance, payload: Json, time: number): void {
  const isFailure = isJsonMap(payload) && (payload.status ?? payload.Status) === 'FAILURE';
  const secrets = (): Value => run.secretsAround(instance, isFailure ? secretsOfTree(run) : null);
  const say = (status: 'COMPLETE' | 'FAILED', text: string): void =>
    run.journal.note(instance, { action: 'SIGNAL', status, reason: safeReason(text, secrets()) });
  try {
    say(
      'COMPLETE',
      signalHandlersOf(run.evaluator.catalog, instance)?.receive(new Signalled(run, instance, time), payload) ?? '',
    );
  } catch (error) {
    say('FAILED', messageOf(error));
  }
}
