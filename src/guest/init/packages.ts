import { scratchFolder } from '../disk.js';
import type { Field } from '../fields.js';
import { log } from '../log.js';
import { failureOf, isInstalled, mustRun, run } from '../programs.js';
import { type Downloads, operand, type Section, type Step } from './step.js';

interface Manager {
  /** Goes between a name and a version. */
  readonly joiner: string;
  installedVersions(name: string): Promise<string[]>;
  install(packages: string[]): Promise<unknown>;
}

/** The first group of each match in what a query printed. A query fails for a package that is not there. */
async function found(query: string[], pattern: RegExp): Promise<string[]> {
  const { code, stdout } = await run(query);
  return code === 0 ? [...stdout.matchAll(pattern)].map(([, group = '']) => group) : [];
}

const rpmVersions = (name: string): Promise<string[]> =>
  found(['rpm', '-q', '--queryformat', '%{VERSION}\n%{VERSION}-%{RELEASE}\n', name], /^(.+)$/gm);

/** Templates name either one, and a system may have only the other. */
function yumLike(preferred: string, other: string): Manager {
  return {
    joiner: '-',
    installedVersions: rpmVersions,
    install: (packages) => mustRun([isInstalled(preferred) ? preferred : other, '-y', 'install', ...packages]),
  };
}

/** In the order in which they run. */
const MANAGERS: Readonly<Record<string, Manager>> = {
  apt: {
    joiner: '=',
    installedVersions: (name) =>
      found(['dpkg-query', '-W', '-f', '${db:Status-Status} ${Version}\n', name], /^installed (.+)$/gm),
    async install(packages) {
      // One dead source must not stop packages that come from another.
      const update = await run(['apt-get', '-q', 'update']);
      if (update.code !== 0) log(failureOf('apt-get update', update));
      const options = ['DPkg::Lock::Timeout=600', 'Dpkg::Options::=--force-confold', 'Acquire::Retries=5'];
      const flags = ['-q', '-y', '--allow-downgrades', ...options.flatMap((option) => ['-o', option])];
      const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
      await mustRun(['apt-get', ...flags, 'install', ...packages], { env });
    },
  },
  dnf: yumLike('dnf', 'yum'),
  yum: yumLike('yum', 'dnf'),
  zypper: {
    joiner: '=',
    installedVersions: rpmVersions,
    install: (packages) => mustRun(['zypper', '--non-interactive', 'install', '--oldpackage', ...packages]),
  },
  rubygems: {
    joiner: ':',
    installedVersions: (name) => found(['gem', 'list', '--local', '--exact', name], /[( ](\d[\w.]*)/g),
    install: (packages) => mustRun(['gem', 'install', '--no-document', ...packages]),
  },
  python: {
    joiner: '==',
    installedVersions: (name) => found(['python3', '-m', 'pip', 'show', name], /^Version: (.+)$/gm),
    // The template asks for the system's Python, which newer distributions guard.
    install: (packages) =>
      mustRun(['python3', '-m', 'pip', 'install', ...packages], {
        env: { ...process.env, PIP_BREAK_SYSTEM_PACKAGES: '1' },
      }),
  },
};

function managedStep(kind: string, manager: Manager, packages: Field): Step {
  const wanted = packages.entries().map(([name, field]) => ({
    name: operand(name, packages),
    versions: field.texts().filter(Boolean),
  }));
  return async (changes) => {
    const missing = [];
    for (const { name, versions } of wanted) {
      const before = await manager.installedVersions(name);
      const pinned = versions.filter((each) => !before.includes(each)).map((each) => name + manager.joiner + each);
      const names = versions.length + before.length === 0 ? [name] : pinned;
      if (names.length > 0) missing.push({ name, names, before });
    }
    if (missing.length === 0) return;
    const names = missing.flatMap((each) => each.names);
    log(`Installing with ${kind}: ${names.join(' ')}`);
    await manager.install(names);
    for (const { name, before } of missing)
      if (`${await manager.installedVersions(name)}` !== `${before}`) changes.add('packages', kind, name);
  };
}

/** Each value is the URL or the path of a package file. They go in together, since they may need each other. */
function rpmStep(packages: Field, downloads: Downloads): Step {
  const wanted = packages.entries().flatMap(([name, field]) =>
    field.items().map((place) => ({
      name,
      path: place.text(),
      save: place.text().startsWith('/') ? undefined : downloads(place),
    })),
  );
  return async (changes) => {
    using scratch = scratchFolder('/var/tmp');
    const files = [];
    for (const [index, { name, path, save }] of wanted.entries()) {
      const file = save ? scratch.file(`${index}.rpm`) : path;
      await save?.(file);
      const identity = await mustRun(['rpm', '-qp', '--queryformat', '%{NAME}-%{VERSION}-%{RELEASE}', file]);
      if ((await run(['rpm', '-q', '--', identity])).code === 0) continue;
      log(`Installing with rpm: ${identity}`);
      files.push(file);
      changes.add('packages', 'rpm', name);
    }
    if (files.length > 0) await mustRun(['rpm', '-U', '--oldpackage', ...files]);
  };
}

export const packages: Section = (section, downloads) => {
  const known = ['rpm', ...Object.keys(MANAGERS)];
  for (const [kind, field] of section.entries())
    if (!known.includes(kind)) field.refuse(`is not a package manager: use ${known.join(', ')}`);
  const managed = Object.entries(MANAGERS).map(([kind, manager]) => managedStep(kind, manager, section.at(kind)));
  return section.at('rpm').isAbsent ? managed : [rpmStep(section.at('rpm'), downloads), ...managed];
};
