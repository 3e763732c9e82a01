import type { Cloud, Context, Deployments, Notices, SoftwareConfigs } from '../../plugin/index.js';
import { ForeignId } from '../../store/index.js';
import type { ValueMap } from '../../template/index.js';
import { guestsAreSimulated, guestsCanReport } from '../evaluate/guest-access.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { Clock } from '../model/clock.js';
import { pause } from '../model/clock.js';
import { Stopped } from '../model/errors.js';
import type { Instance } from '../model/instance.js';
import { mergeData } from '../model/instance.js';
import { attemptOf } from '../model/lifecycle.js';
import type { Properties } from '../model/properties.js';
import { newNotice } from './notices.js';
import type { Wait } from './polling.js';
import type { Run } from './run.js';

const STOOD_IN = {
  kind: 'stand-in',
  action: 'SIGNAL',
  status: 'COMPLETE',
  reason: 'No guest runs in the sandbox, so the sandbox answered for it.',
} as const;

/** What a handler that changes something is given. Its functions are getters, so that handlers can take it apart. */
export class HandlerContext extends InstanceState implements Context<Properties> {
  /** A signal to any of these instances ends a pause in `waitFor`. */
  private readonly watched = new Set([this.instance.id]);

  constructor(
    protected readonly run: Run,
    instance: Instance,
    readonly resumed: boolean,
    values?: ValueMap,
    /** When the action first started, where the instance's lifecycle no longer says so. */
    private readonly firstStart?: number,
  ) {
    super(run.evaluator, instance, values);
  }

  protected override noticed(sibling: Instance): void {
    this.watched.add(sibling.id);
  }

  get clock(): Clock {
    return this.run.clock;
  }

  get startedAt(): number {
    return this.firstStart ?? attemptOf(this.instance.lifecycle)?.startedAt ?? this.clock.now();
  }

  get signal(): AbortSignal {
    return this.run.halt.signal;
  }

  get isAbandoned(): boolean {
    const { halt } = this.run;
    return this.signal.aborted && !halt.willResume && halt.reason?.kind !== 'superseded';
  }

  override get cloud(): Cloud {
    return this.run.cloudOf(this.instance);
  }

  override get deployments(): Deployments {
    const { evaluator, deployments } = this.run;
    return {
      ...deployments,
      save: async (deployment) => {
        const { id } = deployment;
        // A write that fails stops the owner, so an id that the project may not use must fail before it.
        const owner = id === this.marker ? undefined : await evaluator.store.allProjects.projectOf('deployments', id);
        if (owner !== undefined && owner !== evaluator.project.id) throw new ForeignId(id);
        await deployments.save(deployment);
      },
    };
  }

  override get softwareConfigs(): SoftwareConfigs {
    return this.run.softwareConfigs;
  }

  get record(): Context<Properties>['record'] {
    const { instance, run } = this;
    return async ({ physicalId, data }) => {
      if (physicalId !== undefined) {
        instance.physicalId = physicalId;
        run.evaluator.names.addOwnId(physicalId);
      }
      if (data) mergeData(instance, data);
      run.journal.touch(instance);
      if (!run.evaluator.typeOf(instance).handlers.local) await run.journal.commit();
    };
  }

  get mayArriveLate(): Context<Properties>['mayArriveLate'] {
    const { instance, run } = this;
    return async () => {
      if (instance.physicalId !== undefined) return;
      instance.features.doubtedAt = run.clock.now();
      await this.record({});
    };
  }

  get notices(): Notices {
    const { journal, evaluator, clock } = this.run;
    return {
      send(webhook, type, payload) {
        const notice = newNotice(webhook, { type, payload }, clock.now());
        journal.send(notice);
        return notice.id;
      },
      async isWaiting(id) {
        await journal.commit();
        return evaluator.store.outbox.isWaiting(id);
      },
    };
  }

  get sleep(): Context<Properties>['sleep'] {
    const { signal, clock } = this;
    return async (milliseconds) => {
      if (milliseconds <= 0) return;
      await pause(clock, milliseconds, signal);
      signal.throwIfAborted();
    };
  }

  get guestsCanReport(): () => Promise<boolean> {
    return () => guestsCanReport(this.evaluator);
  }

  get standIn(): Context<Properties>['standIn'] {
    const { instance, run } = this;
    return async () => {
      const isSimulated = await guestsAreSimulated(run.evaluator);
      if (isSimulated) run.journal.note(instance, STOOD_IN);
      return isSimulated;
    };
  }

  get waitFor(): Context<Properties>['waitFor'] {
    return async (what, check, pace = {}) => {
      const wait = { what, pace, startedAt: this.clock.now() };
      return this.lookUntil(wait, check).finally(this.run.waits.begin(this.instance, wait));
    };
  }

  private async lookUntil<T>(wait: Wait, check: () => Promise<T | undefined | false>): Promise<T> {
    const { run, watched, signal, clock } = this;
    for (let { startMs } = wait.pace; ; startMs = undefined) {
      let wake = (): void => {};
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      let cancelTimer: (() => void) | undefined;
      for (const id of watched) run.news.on(id, wake);
      signal.addEventListener('abort', wake);
      try {
        const lookedAt = clock.now() - (startMs ?? 0);
        const result = startMs === undefined ? await check() : undefined;
        if (result !== undefined && result !== false) return result;
        cancelTimer = clock.after(run.waits.untilNextLook(wait, lookedAt), wake);
        if (!signal.aborted) await woken;
      } finally {
        cancelTimer?.();
        for (const id of watched) run.news.off(id, wake);
        signal.removeEventListener('abort', wake);
      }
      const { reason } = signal;
      if (reason instanceof Stopped)
        throw new Stopped(reason.kind, `${reason.message} It was waiting for ${wait.what}.`);
    }
  }
}
