import { defineResource, isUnknown, prop, selectPath, UNKNOWN } from '../../plugin/index.js';

const OUTPUT = 'Outputs.';

export const cfnStack = defineResource({
  type: 'AWS::CloudFormation::Stack',
  description: 'A nested stack. Its outputs are the attributes Outputs.NAME.',
  local: true,
  properties: {
    TemplateURL: prop
      .string('The URL or path of its template. It is read with the other files, so it must be written out.')
      .required()
      .updatable(),
    TimeoutInMinutes: prop.integer('Minutes that it may take.').updatable(),
    Parameters: prop.map('Its parameters.').updatable(),
  },
  passesOn: { maps: [['Parameters']], receiver: ['TemplateURL'], namedBy: 'file' },
  composite: {
    goal: ({ properties: { TemplateURL, TimeoutInMinutes }, values }) =>
      isUnknown(TemplateURL)
        ? UNKNOWN
        : {
            file: TemplateURL,
            parameters: values.get('Parameters') ?? null,
            givenBy: 'Parameters',
            timeoutMinutes: TimeoutInMinutes,
          },
    hasAttribute: (name) => name.startsWith(OUTPUT),
    attribute({ nested }, name, path) {
      const output = nested.output(name.slice(OUTPUT.length));
      if (output === undefined) throw new Error(`The nested stack has no output "${name.slice(OUTPUT.length)}".`);
      return selectPath(output, path) ?? null;
    },
    reference: ({ nested }) => nested.arn,
  },
});
