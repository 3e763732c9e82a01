import type { Environment, ParameterDefinition, Problem, Template, ValueMap } from '../../template/index.js';
import { currentStep, parseDocument, readEnvironment, readTemplate } from '../../template/index.js';
import type { Goal } from './goal.js';

/** A goal, parsed. No file is parsed twice, however many stacks use it. */
export class ParsedGoal {
  /** What was found wrong in the files read so far. */
  readonly problems: Problem[] = [];
  /** Set once the goal is stored. */
  goalId = '';
  /** The project whose budget paid for the parsing. */
  readonly projectId = currentStep()?.budget.projectId ?? '';
  /** Checking its parameters used up a budget. `problems` says so, and they are not checked again. */
  isOverBudget = false;
  private readonly templates = new Map<string, Template | undefined>();
  private readonly unreported = new Map<string, Problem[]>();
  private hidden: readonly ParameterDefinition[] | undefined;
  /** Absent if the root template is unreadable. */
  readonly root: { readonly template: Template; readonly environment: Environment } | undefined;

  constructor(public goal: Goal) {
    const template = this.template(goal.bundle.template);
    this.root = template && { template, environment: readEnvironment(goal.bundle, template, this.report) };
  }

  private readonly report = (problem: Problem): void => void this.problems.push(problem);

  /** Adds parameters of an earlier goal that the template still has, and that nothing in this goal gives. */
  keepParameters(earlier: ValueMap): void {
    const given = this.givenParameters;
    const kept = [...earlier].filter(([name]) => this.root?.template.parameters.has(name) && !given.has(name));
    this.goal = { ...this.goal, parameters: new Map([...kept, ...this.goal.parameters]) };
  }

  /** The parameters that were given, by the request or by an environment. */
  get givenParameters(): ValueMap {
    const { parameters, unset } = this.goal;
    const ofEnvironments = [...(this.root?.environment.parameters ?? [])].filter(([name]) => !unset?.includes(name));
    return new Map([...ofEnvironments, ...parameters]);
  }

  /** The parameters of every template in the bundle whose text passes `mayMatter`. */
  *declaredParameters(mayMatter: (text: string) => boolean): Generator<ParameterDefinition> {
    const { files, environments } = this.goal.bundle;
    for (const [file, text] of files) {
      if (environments.includes(file) || !mayMatter(text)) continue;
      // A file that no resource has used may be no template at all, so what is wrong in it is not reported.
      const document = this.templates.has(file) ? undefined : parseDocument(text, file, () => {});
      const template = document === undefined ? this.templates.get(file) : readTemplate(document, file, () => {});
      yield* template?.parameters.values() ?? [];
    }
  }

  /** The parameters that any template of the bundle hides. */
  get hiddenParameters(): readonly ParameterDefinition[] {
    this.hidden ??= [...this.declaredParameters((text) => /hidden|NoEcho/.test(text))].filter(({ hidden }) => hidden);
    return this.hidden;
  }

  /** The names of `hiddenParameters`, and those that an environment encrypts. */
  get hiddenParameterNames(): ReadonlySet<string> {
    const encrypted = this.root?.environment.encryptedParamNames ?? [];
    return new Set([...encrypted, ...this.hiddenParameters.map(({ name }) => name)]);
  }

  template(file: string): Template | undefined {
    const template = this.peek(file);
    this.unreported.get(file)?.forEach(this.report);
    this.unreported.delete(file);
    return template;
  }

  /** As `template`, for a file that the stack may not use after all: what is wrong in it does not count yet. */
  peek(file: string): Template | undefined {
    if (!this.templates.has(file)) {
      const text = this.goal.bundle.files.get(file);
      // Reading may be suspended and done again, so problems count only once it has ended.
      const problems: Problem[] = [];
      const note = (problem: Problem): void => void problems.push(problem);
      const document = text === undefined ? undefined : parseDocument(text, file, note);
      this.templates.set(file, document === undefined ? undefined : readTemplate(document, file, note));
      this.unreported.set(file, problems);
    }
    return this.templates.get(file);
  }
}
