// The checks of `validate`, on the editor's buffers.
import path from 'node:path';
import { DiagnosticSeverity, type Diagnostic as Finding, type Range } from 'vscode-languageserver';
import { loadBundle } from '../loader/index.js';
import { inputOf, type StackInput } from '../loader/input.js';
import { isRemote } from '../loader/location.js';
import { type Diagnostic, locate, type Problem, readEnvironment } from '../template/index.js';
import { roleAt } from './roles.js';
import type { Source } from './source.js';
import { type Span, spanOf } from './tree.js';
import { type Project, Types } from './types.js';

export type Validate = (input: StackInput) => Promise<{ readonly diagnostics: readonly Diagnostic[] }>;

const TOKEN = /"[^"\r\n]*"|'[^'\r\n]*'|[^\s,[\]{}]+?(?=:?(?:[\s,[\]{}]|$))|[^\r\n]/uy;

/** A diagnostic has only a start. It is shown on the word there. */
function rangeOf(source: Source, { line, column }: Diagnostic): Range {
  const lineStart = source.offsetAt({ line: line - 1, character: 0 });
  const start = Math.min(lineStart + column - 1, source.text.length);
  TOKEN.lastIndex = start;
  return source.rangeOf({ start, end: TOKEN.test(source.text) ? TOKEN.lastIndex : start });
}

/** Where a template names the type that leads to a fault in another file. */
function usingSpan(source: Source, types: Types, { file, via: [resource] = [] }: Diagnostic): Span {
  const leaf = source.leaves.find(({ path: at, isKey }) => {
    const role = isKey ? undefined : roleAt(source, at);
    if (role?.kind !== 'type' || !role.definition) return false;
    return resource === undefined ? types.of(role.definition)?.source?.file === path.resolve(file) : at[1] === resource;
  });
  return (leaf ? spanOf(source.text, leaf.node) : source.keySpan(source.version?.key ?? '')) ?? { start: 0, end: 0 };
}

function findingOf({ severity, message, suggestion, code }: Diagnostic, range: Range): Finding {
  return {
    source: 'convect',
    range,
    code,
    severity: severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    message: suggestion === undefined ? message : `${message}\n${suggestion}`,
  };
}

/** The URL whose absence is the cause of a diagnostic, since the server fetches none. */
function unfetchedUrl(source: Source, urls: readonly string[], diagnostic: Diagnostic): string | undefined {
  const { code, subject, line, column } = diagnostic;
  if (code === 'missing-file') return urls.find((url) => url === subject);
  if (code !== 'nesting') return undefined;
  // That problem stands at the name of the resource whose TemplateURL it is about.
  const start = source.offsetAt({ line: line - 1, character: column - 1 });
  const leaf = source.leaves.find(
    ({ path: at, isKey }) =>
      !isKey && at.at(-1) === 'TemplateURL' && source.keySpan(...at.slice(0, 2))?.start === start,
  );
  return urls.find((url) => url === leaf?.node.text);
}

function checkEnvironment(source: Source): Finding[] {
  const problems: Problem[] = [];
  const files = new Map([[source.file, source.text]]);
  readEnvironment({ template: '', environments: [source.file], files }, undefined, (problem) => problems.push(problem));
  return locate(problems, files).map((each) => findingOf(each, rangeOf(source, each)));
}

async function checkTemplate(project: Project, source: Source, validate: Validate): Promise<Finding[]> {
  const { workspace } = project;
  const types = new Types(project, source);
  const environments =
    project.environments.length > 0 ? project.environments : types.environments.map(({ file }) => file);
  const problems: Problem[] = [];
  const urls: string[] = [];
  const fetch = async (url: string): Promise<string> => {
    urls.push(url);
    throw Object.assign(new Error('URLs are not fetched'), { code: 'ENOENT' });
  };
  const readFile = async (file: string): Promise<string> => workspace.read(file).written;
  const request = { template: source.file, environments, fetch, readFile };
  const bundle = await loadBundle(request, (problem) => problems.push(problem));
  const { diagnostics } = await validate(inputOf(bundle));

  return [...locate(problems, bundle.files), ...diagnostics].flatMap((diagnostic): Finding[] => {
    const { file, line, message, severity, code } = diagnostic;
    const isHere = !isRemote(file) && path.resolve(file) === source.file;
    // One environment serves several templates, and gives parameters that this one need not have.
    const isForAnother = code === 'unknown-parameter' && bundle.environments.includes(file);
    if (!isHere && (severity !== 'error' || isForAnother)) return [];
    const range = isHere ? rangeOf(source, diagnostic) : source.rangeOf(usingSpan(source, types, diagnostic));
    const url = unfetchedUrl(source, urls, diagnostic);
    if (url !== undefined) {
      const note = `${url} is not fetched, so it is not checked.`;
      return [{ source: 'convect', range, severity: DiagnosticSeverity.Information, message: note }];
    }
    if (isHere) return [findingOf(diagnostic, range)];
    const other = workspace.find(file);
    const location = other && { uri: other.uri, range: rangeOf(other, diagnostic) };
    const moved = findingOf({ ...diagnostic, message: `${path.basename(file)}:${line}: ${message}` }, range);
    return [{ ...moved, relatedInformation: location && [{ location, message }] }];
  });
}

export async function diagnose(project: Project, source: Source, validate: Validate): Promise<Finding[]> {
  if (source.version) return checkTemplate(project, source, validate);
  return source.isEnvironment ? checkEnvironment(source) : [];
}
