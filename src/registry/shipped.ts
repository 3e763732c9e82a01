// The built-in types that are templates. A goal pins those that it may use, as it does published ones.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type Catalog, type KnownType, PINNED_PREFIX, type PinnedProvider } from '../engine/index.js';
import { parseDocument, readTemplate } from '../template/index.js';
import { typeOfTemplate } from './template-type.js';

const SHIPPED: ReadonlyMap<string, string> = new Map([
  ['AWS::CloudWatch::Alarm', 'alarm.yaml'],
  ['AWS::EC2::InternetGateway', 'internet-gateway.yaml'],
  ['AWS::EC2::VPC', 'vpc.yaml'],
  ['AWS::ElasticLoadBalancing::LoadBalancer', 'load-balancer.yaml'],
  ['AWS::RDS::DBInstance', 'db-instance.yaml'],
  ['AWS::S3::Bucket', 'bucket.yaml'],
]);

/** A registry entry that may lead to any of them. */
const WILDCARD = /AWS::[\w:]*\*/;

/** The files that a template uses. */
const USED: Readonly<Record<string, readonly string[]>> = { 'load-balancer.yaml': ['server-address.yaml'] };

const pinnedName = (name: string): string => `${PINNED_PREFIX}builtin/${name}`;

function textOf(name: string): string {
  const root = dirname(createRequire(import.meta.url).resolve('convect/package.json'));
  return readFileSync(join(root, 'templates', name), 'utf8');
}

let described: [string, KnownType][] | undefined;

function describe([type, name]: [string, string]): [string, KnownType] {
  const ignore = (): void => {};
  const template = readTemplate(parseDocument(textOf(name), name, ignore) ?? null, name, ignore);
  if (!template) throw new Error(`The template ${name}, which stands for ${type}, is not readable.`);
  return [type, typeOfTemplate(type, template)];
}

/** The types that need no publishing: those of code, and these. */
export function builtinTypes(catalog: Catalog): ReadonlyMap<string, KnownType> {
  described ??= Array.from(SHIPPED, describe);
  return new Map([...described, ...catalog.types]);
}

/** Adds the templates of the types that `files` or `parameters` mention. */
export function pinShipped(
  files: Map<string, string>,
  links: Map<string, ReadonlyMap<string, string>>,
  parameters: string,
): PinnedProvider[] {
  const texts = [...files.values(), parameters].filter((text) => text.includes('AWS::'));
  const needed = [...SHIPPED].filter(([type]) => texts.some((text) => text.includes(type) || WILDCARD.test(text)));
  return needed.map(([type, name]) => {
    const used = USED[name] ?? [];
    for (const each of [name, ...used]) files.set(pinnedName(each), textOf(each));
    links.set(pinnedName(name), new Map(used.map((each) => [each, pinnedName(each)])));
    return { name: '', type, file: pinnedName(name), origin: 'builtin', inForce: false, isBuiltin: true };
  });
}
