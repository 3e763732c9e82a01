import XmlBuilder from 'fast-xml-builder';
import { formatDiagnostic } from '../template/index.js';
import type { TestResult } from './runner.js';

/** XML cannot hold these in any form. */
const NOT_IN_XML = /(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

const totalsOf = (results: readonly TestResult[]): object => ({
  '@_tests': results.length,
  '@_failures': results.filter(({ passed }) => !passed).length,
  '@_time': results.reduce((total, { seconds }) => total + seconds, 0).toFixed(3),
});

function caseOf({ file, name, seconds, failures }: TestResult): object {
  const [first] = failures;
  const failure = first && {
    '@_message': first.message.split('\n')[0],
    '#text': failures.map(formatDiagnostic).join('\n'),
  };
  return { '@_name': name, '@_classname': file, '@_time': seconds.toFixed(3), failure };
}

/** One suite for each file. */
export function junitXml(suites: ReadonlyMap<string, readonly TestResult[]>): string {
  const testsuite = Array.from(suites, ([file, results]) => ({
    '@_name': file,
    ...totalsOf(results),
    testcase: results.map(caseOf),
  }));
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  const xml: string = builder.build({ testsuites: { ...totalsOf([...suites.values()].flat()), testsuite } });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${xml.replace(NOT_IN_XML, '\ufffd')}`;
}
