import { resolve } from 'node:path';
import type { Field } from '../fields.js';
import { log } from '../log.js';
import { isInstalled, isSystemdRunning, mustRun, run } from '../programs.js';
import { operand, type Section, type Step } from './step.js';

interface InitSystem {
  enable(name: string, isOn: boolean): string[];
  control(name: string, verb: 'status' | 'start' | 'stop' | 'restart'): string[];
}

const SYSTEMD: InitSystem = {
  enable: (name, isOn) => ['systemctl', isOn ? 'enable' : 'disable', name],
  control: (name, verb) => ['systemctl', verb === 'status' ? 'is-active' : verb, name],
};

const SYSVINIT: InitSystem = {
  enable: (name, isOn) =>
    isInstalled('chkconfig')
      ? ['chkconfig', name, isOn ? 'on' : 'off']
      : ['update-rc.d', name, isOn ? 'enable' : 'disable'],
  control: (name, verb) => ['service', name, verb],
};

/** The changes that restart a service. */
function triggersOf(service: Field): string[][] {
  const keys = (section: string): string[] => service.at(section).texts();
  const packages = service.at('packages').entries();
  return [
    ...['files', 'sources'].flatMap((section) => keys(section).map((path) => [section, resolve(path)])),
    ...keys('commands').map((name) => ['commands', name]),
    ...packages.flatMap(([manager, names]) => names.texts().map((name) => ['packages', manager, name])),
  ];
}

function serviceStep(kind: string, name: string, service: Field): Step {
  const [enabled, mustBeRunning] = [service.at('enabled').flag(), service.at('ensureRunning').flag()];
  const triggers = triggersOf(service);
  return async (changes) => {
    const system = kind === 'systemd' || isSystemdRunning() ? SYSTEMD : SYSVINIT;
    if (enabled !== undefined) await mustRun(system.enable(name, enabled));
    const isStale = triggers.some((key) => changes.has(...key));
    if (mustBeRunning === undefined && !isStale) return;
    const isRunning = (await run(system.control(name, 'status'))).code === 0;
    const verb = isRunning ? (mustBeRunning === false ? 'stop' : isStale && 'restart') : mustBeRunning && 'start';
    if (!verb) return;
    log(`Service ${name}: ${verb}`);
    await mustRun(system.control(name, verb));
  };
}

/** The config may have written units. */
async function reloadUnits(): Promise<void> {
  if (isSystemdRunning()) await mustRun(['systemctl', 'daemon-reload']);
}

export const services: Section = (section) => {
  const steps = section.entries().flatMap(([kind, group]) => {
    if (kind !== 'systemd' && kind !== 'sysvinit') group.refuse('is not an init system: use systemd or sysvinit');
    return group.entries().map(([name, service]) => serviceStep(kind, operand(name, group), service));
  });
  return steps.length > 0 ? [reloadUnits, ...steps] : [];
};
