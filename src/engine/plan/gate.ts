// The one gate below every door. No step that loses something is planned or taken unless the gate has no objection.

import type { Cascade, Effect } from '../../plugin/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import type { Instance, LifecycleRules } from '../model/instance.js';
import { isRetained, pathOf } from '../model/instance.js';
import { MAX_NESTING } from '../model/limits.js';
import { listResources } from '../model/listings.js';
import type { Approval } from '../model/request.js';
import { mayExist } from './effects.js';
import { liftHint, ProtectionElsewhere, protectedByTemplate, protectorOf } from './protection.js';

export interface Step {
  readonly instance: Instance;
  readonly verb: 'replace' | 'delete' | 'update';

  readonly effect?: Effect;
}

export interface GateRules {
  /** The paths of the stack's protected resources. */
  readonly protectedPaths: readonly string[];
  /** Absent in a plan, and where the request is its own consent. */
  readonly approval?: Approval;
  /** The numbers of the running operation and of the one that it undoes. What those made is theirs to take back. */
  readonly running?: number;
  readonly undone?: number;
}

/** The code of a problem that the gate has raised. */
export const PROTECTED = 'protected';

export const unprotectHint = (stack: string, paths: readonly string[]): string =>
  `To allow it, run "convect unprotect ${[stack, ...paths].join(' ')}".`;

type ApprovedSets = Record<'destructive' | 'dataLoss' | 'cascades' | 'deferred', ReadonlySet<string>>;

export class Gate {
  private readonly approved: ApprovedSets | undefined;
  private guarded: Promise<Map<string, string>> | undefined;
  private readonly byTemplate: Set<string>;
  private readonly elsewhere: ProtectionElsewhere;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly rules: GateRules,
  ) {
    this.byTemplate = protectedByTemplate(evaluator.options.tree);
    this.elsewhere = new ProtectionElsewhere(evaluator);
    const { approval } = rules;
    this.approved = approval && {
      destructive: new Set(approval.destructive),
      dataLoss: new Set(approval.dataLoss),
      cascades: new Set(approval.cascades),
      deferred: new Set(approval.deferred),
    };
  }

  private get isGuarding(): boolean {
    return this.approved !== undefined || this.rules.protectedPaths.length + this.byTemplate.size > 0;
  }

  /** Takes in what the new template says of a resource. If it says nothing, the recorded protection holds. */
  heed(path: string, rules: LifecycleRules | undefined): void {
    if (rules?.protect) this.byTemplate.add(path);
    else if (rules?.protect === false) this.byTemplate.delete(path);
  }

  /** Why the step may not be taken, if it may not. */
  async objection(step: Step): Promise<string | undefined> {
    return this.objectionToResource(step) ?? (await this.objectionToCascades(step));
  }

  /** Throws the objection to a step that is still some way off, so that nothing is built towards it in vain. */
  checkAhead(instance: Instance, verb: 'replace' | 'delete'): void {
    const objection = this.objectionToResource({ instance, verb });
    if (objection) throw new Error(objection);
  }

  /** Throws the objection to a step that is about to be taken. */
  async check(step: Step): Promise<void> {
    const objection = await this.objection(step);
    if (objection) throw new Error(objection);
  }

  private objectionToResource(step: Step): string | undefined {
    const { instance, verb, effect } = step;
    if (!this.isGuarding || !mayExist(instance) || (verb === 'update' && effect?.impact !== 'data')) return undefined;
    const path = pathOf(instance).join('/');
    const isOwn = this.isOwn(step);
    // Protection that a user gave this very resource holds even against the operation that made it.
    const protector = protectorOf(this.rules.protectedPaths, path);
    if (protector !== undefined && (!isOwn || protector === path)) {
      const hint = unprotectHint(this.evaluator.options.tree?.root.row.name ?? '', [protector]);
      return forbidden(step, path, protector, hint);
    }
    if (isOwn) return undefined;
    // A template's protection would otherwise keep a failed create, or what an update left over, for ever.
    const isInUse = instance.current && instance.lifecycle.phase !== 'creating';
    const ruling = isInUse ? protectorOf(this.byTemplate, path) : undefined;
    if (ruling !== undefined) return forbidden(step, path, ruling, liftHint(ruling));
    return this.isApproved(step, path) ? undefined : unapproved(step, path);
  }

  /** Whether the step only takes back what the running operation, or the one that it undoes, has done. */
  isOwn({ instance: { features }, verb }: Step): boolean {
    const { running, undone } = this.rules;
    const isMadeHere = features.createdIn !== undefined && [running, undone].includes(features.createdIn);
    return isMadeHere || (verb === 'update' && undone !== undefined && features.updatedIn === undone);
  }

  private isApproved({ instance, verb, effect }: Step, path: string): boolean {
    const { approved } = this;
    if (!approved) return true;
    // The operation that is undone went on while its rollback was planned, so only losses of data are held to that plan.
    if (this.rules.undone !== undefined && effect?.impact !== 'data') return true;
    const names = pathOf(instance);
    if (names.some((_, index) => approved.deferred.has(names.slice(0, index + 1).join('/')))) return true;
    if (verb !== 'update' && !approved.destructive.has(path)) return false;
    if (effect?.impact === 'data' && !approved.dataLoss.has(path)) return false;
    return (effect?.cascades ?? []).every(({ physicalId }) => approved.cascades.has(physicalId));
  }

  private async objectionToCascades({ instance, effect }: Step): Promise<string | undefined> {
    if (!effect?.cascades?.length) return undefined;
    this.guarded ??= this.findGuarded();
    const guarded = await this.guarded;
    for (const taken of effect.cascades) {
      const { physicalId } = taken;
      const why =
        guarded.get(physicalId) ?? (effect.impact === 'data' ? await this.elsewhere.reasonFor(physicalId) : undefined);
      if (why) return `Deleting "${pathOf(instance).join('/')}" would also delete ${nameOf(taken)}, ${why}`;
    }
    return undefined;
  }

  /** By physical id, why an object must outlast this operation: any stack of the project protects it, or this one keeps it. */
  private async findGuarded(): Promise<Map<string, string>> {
    const { store, project, options } = this.evaluator;
    const guarded = new Map<string, string>();
    for (const instance of options.tree?.instances() ?? []) {
      const { physicalId } = instance;
      if (physicalId === undefined || (!isRetained(instance) && this.byTemplate.size === 0)) continue;
      const path = pathOf(instance).join('/');
      const protector = protectorOf(this.byTemplate, path);
      if (protector) guarded.set(physicalId, `which is protected as "${protector}". ${liftHint(protector)}`);
      else if (isRetained(instance)) guarded.set(physicalId, `which the template keeps as "${path}". Detach it first.`);
    }
    for (const { rootId, paths } of await project.protectedPaths()) {
      const stack = await project.stacks.get(rootId);
      for (const { path, physicalId } of stack ? await listResources(store, stack, MAX_NESTING) : []) {
        const protector = protectorOf(paths, path.join('/'));
        if (!stack || physicalId === null || protector === undefined) continue;
        const why = `which is protected as "${protector}" in the stack ${stack.name}.`;
        guarded.set(physicalId, `${why} ${unprotectHint(stack.name, [protector])}`);
      }
    }
    return guarded;
  }
}

const nameOf = ({ noun, physicalId }: Cascade): string => `the ${noun} ${physicalId}`;

function forbidden({ verb, effect }: Step, path: string, protector: string, hint: string): string {
  const what = verb === 'update' ? `lose the data of "${path}"` : `${verb} "${path}"`;
  return [`"${protector}" is protected, and this would ${what}.`, effect?.text, hint].filter(Boolean).join(' ');
}

function unapproved({ verb, effect }: Step, path: string): string {
  const loss = effect?.impact === 'data' ? ` ${effect.text}` : '';
  return `This would ${verb} ${path}, which the approved plan did not show.${loss} Plan again.`;
}
