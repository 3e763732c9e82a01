// Diagnostics in the forms that code scanning and GitHub Actions read.
import { createRequire } from 'node:module';
import { relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isRemote } from '../loader/location.js';
import type { Diagnostic } from '../template/index.js';
import { printable } from './output.js';

const GENERAL_RULE = 'template';

const pathOf = (file: string): string => (isRemote(file) ? file : relative('.', file).replaceAll(sep, '/') || '.');

function messageOf({ message, via, suggestion }: Diagnostic): string {
  return [message, via?.length && `In the nested stack of ${via.join('/')}.`, suggestion].filter(Boolean).join('\n');
}

function artifactOf(file: string): object {
  if (isRemote(file)) return { uri: URL.canParse(file) ? new URL(file).href : encodeURI(file) };
  return { uri: pathOf(file).split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' };
}

export function sarifText(diagnostics: readonly Diagnostic[]): string {
  const { version } = createRequire(import.meta.url)('convect/package.json');
  const results = diagnostics.map((diagnostic) => {
    const { code = GENERAL_RULE, severity, file, line, column } = diagnostic;
    const physicalLocation = { artifactLocation: artifactOf(file), region: { startLine: line, startColumn: column } };
    // In SARIF, `[text](1)` is a link and `{0}` a placeholder.
    const text = messageOf(diagnostic)
      .replace(/\[([^[\]]*)\](?=\()/g, '\\[$1\\]')
      .replace(/[{}]/g, '$&$&');
    return { ruleId: code, level: severity, message: { text }, locations: [{ physicalLocation }] };
  });
  const rules = Array.from(new Set(results.map(({ ruleId }) => ruleId)), (id) => ({ id }));
  const run = {
    tool: { driver: { name: 'Convect', version, rules } },
    originalUriBaseIds: { '%SRCROOT%': { uri: pathToFileURL(`.${sep}`).href } },
    columnKind: 'utf16CodeUnits',
    results,
  };
  const $schema = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
  return JSON.stringify({ $schema, version: '2.1.0', runs: [run] }, null, 2);
}

const escaped = (text: string, special: RegExp): string => printable(text.replace(special, encodeURIComponent));

/** One workflow command a line. */
export function githubText(diagnostics: readonly Diagnostic[]): string {
  const lines = diagnostics.map((diagnostic) => {
    const { severity, file, line, column } = diagnostic;
    const place = `file=${escaped(pathOf(file), /[%\r\n:,]/g)},line=${line},col=${column}`;
    return `::${severity} ${place}::${escaped(messageOf(diagnostic), /[%\r\n]/g)}`;
  });
  return lines.join('\n');
}
