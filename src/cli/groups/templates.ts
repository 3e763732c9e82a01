import { type Command, Option } from 'commander';
import { choosingTypes, stackCommand } from '../flags.js';
import { addAuthoring } from './authoring.js';

export function addTemplates(program: Command): void {
  addAuthoring(program);
  choosingTypes(
    stackCommand(program, 'types [type]', 'list the resource types, or describe a type or a template'),
  ).action(async (type, flags) => (await import('../commands/types.js')).types(type, flags));

  const registry = () => import('../commands/template.js');
  const scope = (description: string): Option =>
    new Option('--scope <scope>', description).choices(['private', 'project', 'public']);
  const template = program.command('template').description('publish templates as resource types');
  stackCommand(
    template,
    'publish <name> <file>',
    'publish a template, from a path or a URL, with the files that it needs',
  )
    .requiredOption('--type <type>', 'the type that it stands for')
    .addOption(scope('who sees it (default: private)'))
    .option('--default', 'use it for that type unless a stack chooses otherwise')
    .option('--replace', 'take the place of the template that has this name')
    .action(async (name, file, flags) => (await registry()).publish(name, file, flags));
  stackCommand(template, 'list', 'list the published templates')
    .option('--type <type>', 'only those for this type, with its built-in')
    .action(async (flags) => (await registry()).list(flags));
  stackCommand(template, 'show <name>', 'print a published template')
    .addOption(scope('where the name is in several scopes'))
    .action(async (name, flags) => (await registry()).show(name, flags));
  stackCommand(template, 'unpublish <name>', 'remove a published template')
    .addOption(scope('where the name is in several scopes'))
    .action(async (name, flags) => (await registry()).unpublish(name, flags));
  stackCommand(
    template,
    'generate <type>',
    'print a provider that passes everything through to a type, ready to edit',
  ).action(async (type, flags) => (await registry()).generate(type, flags));
}
