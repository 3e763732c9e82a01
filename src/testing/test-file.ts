// Reads a `*.test.yaml`.

import { existsSync } from 'node:fs';
import { messageOf } from '../app/index.js';
import { resolveName } from '../loader/location.js';
import { isMap, type Json, type Path, parseDocument, type Report, type Value, within } from '../template/index.js';
import { Fields } from '../template/read/fields.js';
import { ACTIONS, type Action, type Expectation, type Expected, type ExpectedChange } from './expectations.js';
import type { StackTest, TestStep } from './stack-test.js';
import { isFileStandIn, type StandIn } from './stand-ins.js';

export interface WrittenTest extends StackTest {
  readonly name: string;
  readonly path: Path;
}

export const TEST_FILE = /\.test\.ya?ml$/;
const PATTERN = '$matches';
const SETTING_KEYS = ['template', 'environments', 'parameters', 'stand_ins'];
const STEP_KEYS = ['template', 'environments', 'parameters', 'expect'];

const eachMember = <T>({ members }: Fields, read: (key: string, value: Value) => T): Record<string, T> =>
  Object.fromEntries(Array.from(members, ([key, value]) => [key, read(key, value)]));

/** Exact values serve wherever JSON does, and keep 1.0 and large integers. */
const exact = (fields: Fields): Record<string, Json> => eachMember(fields, (_, value) => value as Json);

function eachItem<T>(fields: Fields, key: string, what: string, read: (item: Fields) => T): T[] {
  return (fields.list(key) ?? []).flatMap((value, index) => {
    const item = Fields.of(value, within(fields.place, key, index), what, fields.report);
    return item ? [read(item)] : [];
  });
}

function fileAt(fields: Fields, path: Path, name: Value): string {
  const file = typeof name === 'string' ? resolveName(name, fields.place.file) : undefined;
  // Otherwise a test that expects an error could pass on this one.
  if (file === undefined || !existsSync(file)) fields.error(path, 'This must be the path of a file that exists');
  return file ?? '';
}

function expectedAt(fields: Fields, path: Path, value: Value): Expected {
  if (Array.isArray(value)) return value.map((item, index) => expectedAt(fields, [...path, index], item));
  if (!isMap(value)) return value as Expected;
  if (value.size !== 1 || !value.has(PATTERN))
    return Object.fromEntries(Array.from(value, ([key, member]) => [key, expectedAt(fields, [...path, key], member)]));
  try {
    return new RegExp(String(value.get(PATTERN)));
  } catch (error) {
    return fields.error(path, messageOf(error)) ?? null;
  }
}

const expectedIn = (fields: Fields): Record<string, Expected> =>
  eachMember(fields, (key, value) => expectedAt(fields, [key], value));

function readAction(fields: Fields, key: string): Action | undefined {
  const action = ACTIONS.find((each) => each === fields.members.get(key));
  return action ?? fields.error([key], 'This is not an action', `Use one of ${ACTIONS.join(', ')}.`);
}

function readChange(plan: Fields, path: string): Action | ExpectedChange {
  if (!isMap(plan.members.get(path))) return readAction(plan, path) ?? {};
  const change = plan.section(path);
  change.allow(['action', 'properties'], 'key');
  const action = change.members.has('action') ? readAction(change, 'action') : undefined;
  return { action, properties: expectedIn(change.section('properties')) };
}

function readPlan(expect: Fields): Expectation['plan'] {
  const given = expect.members.get('plan');
  if (given === undefined || given === 'none') return given;
  if (!isMap(given) || given.size === 0) return expect.error(['plan'], '"plan" takes actions by path, or "none"');
  const plan = expect.section('plan');
  return eachMember(plan, (path) => readChange(plan, path));
}

function readExpectation(expect: Fields): Expectation {
  expect.allow(['plan', 'outputs', 'error'], 'expectation');
  const given = expect.members.get('error');
  const error = isMap(given) ? expectedAt(expect, ['error'], given) : undefined;
  return {
    plan: readPlan(expect),
    outputs: expectedIn(expect.section('outputs')),
    error: error instanceof RegExp ? error : expect.string('error'),
  };
}

function readStandIn(standIns: Fields, type: string, value: Value): StandIn {
  if (typeof value === 'string') return isFileStandIn(value) ? fileAt(standIns, [type], value) : value;
  const fake = standIns.section(type);
  fake.allow(['id', 'attributes', 'fails'], 'key');
  return { id: fake.string('id'), attributes: exact(fake.section('attributes')), fails: fake.string('fails') };
}

function readStep(fields: Fields): TestStep & Pick<StackTest, 'standIns'> {
  const { members } = fields;
  const standIns = fields.section('stand_ins');
  return {
    template: members.has('template') ? fileAt(fields, ['template'], members.get('template') ?? null) : undefined,
    environments: fields.list('environments')?.map((name, index) => fileAt(fields, ['environments', index], name)),
    parameters: exact(fields.section('parameters')),
    standIns: eachMember(standIns, (type, value) => readStandIn(standIns, type, value)),
    expect: readExpectation(fields.section('expect')),
  };
}

function readUpdate(fields: Fields): TestStep {
  fields.allow(STEP_KEYS, 'key');
  return readStep(fields);
}

/** What is at the top of the file holds for each test, unless that says otherwise. */
export function readTestFile(text: string, file: string, report: Report): WrittenTest[] {
  const document = parseDocument(text, file, report);
  const top = document === undefined ? undefined : Fields.of(document, { file, path: [] }, 'A test file', report);
  if (!top) return [];
  top.allow([...SETTING_KEYS, 'tests'], 'key');
  const shared = readStep(top);
  const sibling = ['.yaml', '.yml', '.ts', '.json', '.template']
    .map((end) => file.replace(TEST_FILE, end))
    .find(existsSync);
  const tests = eachItem(top, 'tests', 'A test', (fields): WrittenTest => {
    fields.allow(['name', ...SETTING_KEYS, 'expect', 'updates'], 'key');
    fields.require('name', 'A test');
    const own = readStep(fields);
    const template = own.template ?? shared.template ?? sibling;
    if (!template) fields.error([], 'A test needs "template", unless one of the same name is beside this file');
    return {
      name: fields.prose('name') ?? '',
      path: fields.place.path,
      template: template ?? '',
      environments: own.environments ?? shared.environments,
      parameters: { ...shared.parameters, ...own.parameters },
      standIns: { ...shared.standIns, ...own.standIns },
      expect: own.expect,
      updates: eachItem(fields, 'updates', 'An update', readUpdate),
    };
  });
  if (tests.length === 0) top.error(['tests'], 'A test file needs a list of "tests"');
  return tests;
}
