import { setTimeout as sleep } from 'node:timers/promises';
import type { Cloud, Context, Deployments, Notices, SoftwareConfigs } from '../plugin/index.js';
import { isNoticeWaiting } from '../store/index.js';
import type { ValueMap } from '../template/index.js';
import { StoredDeployments } from './deployments.js';
import { Stopped } from './errors.js';
import { guestsAreSimulated, guestsCanReport, STOOD_IN } from './guest-access.js';
import { type Instance, mergeData } from './instance.js';
import { noticeRow } from './notices.js';
import { untilNextPoll } from './polling.js';
import { InstanceState, type Properties } from './resource-state.js';
import type { Run } from './run.js';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** What a handler that changes something is given. Its functions are getters, so that handlers can take it apart. */
export class HandlerContext extends InstanceState implements Context<Properties> {
  /** A signal to any of these instances ends a pause in `waitFor`. */
  private readonly watched = new Set([this.instance.id]);

  constructor(
    protected readonly run: Run,
    instance: Instance,
    readonly resumed: boolean,
    values?: ValueMap,
  ) {
    super(run.session, instance, values);
  }

  protected override noticed(sibling: Instance): void {
    this.watched.add(sibling.id);
  }

  get startedAt(): number {
    return this.instance.progress.unfinished?.startedAt ?? Date.now();
  }

  get signal(): AbortSignal {
    return this.run.signal;
  }

  get isAbandoned(): boolean {
    const { reason } = this.signal;
    return reason instanceof Stopped && reason.kind !== 'shutdown' && reason.kind !== 'superseded';
  }

  override get cloud(): Cloud {
    return this.run.cloudOf(this.instance);
  }

  /** Its writes check the lease. */
  override get deployments(): Deployments {
    const { journal, options, tree } = this.run;
    return new StoredDeployments(options.services.store, tree.root.row.projectId, (change) => journal.write(change));
  }

  override get softwareConfigs(): SoftwareConfigs {
    return this.run.softwareConfigs;
  }

  get record(): Context<Properties>['record'] {
    const { instance, run } = this;
    return async ({ physicalId, data }) => {
      if (physicalId !== undefined) {
        instance.physicalId = physicalId;
        run.session.names.addOwnId(physicalId);
      }
      if (data) mergeData(instance, data);
      run.journal.touch(instance);
      if (!run.session.typeOf(instance).handlers.local) await run.journal.commit();
    };
  }

  get notices(): Notices {
    const { journal, options, tree } = this.run;
    const { store } = options.services;
    return {
      send(webhook, type, payload) {
        const row = noticeRow(store, tree.root.row.id, webhook, { type, payload });
        journal.send(row);
        return row.id;
      },
      async isWaiting(id) {
        await journal.commit();
        return isNoticeWaiting(store.db, id);
      },
    };
  }

  get sleep(): Context<Properties>['sleep'] {
    const { signal } = this;
    return async (milliseconds) => {
      if (milliseconds <= 0) return;
      await sleep(Math.min(milliseconds, LONGEST_TIMER_MS), undefined, { signal }).catch(() => signal.throwIfAborted());
    };
  }

  get guestsCanReport(): () => Promise<boolean> {
    return () => guestsCanReport(this.session);
  }

  get standIn(): Context<Properties>['standIn'] {
    const { instance, run } = this;
    return async () => {
      const isSimulated = await guestsAreSimulated(run.session);
      if (isSimulated) run.journal.note(instance, { action: 'SIGNAL', status: 'COMPLETE', reason: STOOD_IN });
      return isSimulated;
    };
  }

  get waitFor(): Context<Properties>['waitFor'] {
    const { run, watched } = this;
    return async (what, check) => {
      const started = Date.now();
      for (;;) {
        let wake = (): void => {};
        const woken = new Promise<void>((resolve) => {
          wake = resolve;
        });
        let timer: NodeJS.Timeout | undefined;
        for (const id of watched) run.news.on(id, wake);
        run.signal.addEventListener('abort', wake);
        try {
          const result = await check();
          if (result !== undefined && result !== false) return result;
          timer = setTimeout(wake, untilNextPoll(started));
          if (!run.signal.aborted) await woken;
        } finally {
          clearTimeout(timer);
          for (const id of watched) run.news.off(id, wake);
          run.signal.removeEventListener('abort', wake);
        }
        const { reason } = run.signal;
        if (reason instanceof Stopped) throw new Stopped(reason.kind, `${reason.message} It was waiting for ${what}.`);
      }
    };
  }
}
