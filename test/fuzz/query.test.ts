import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changingActions } from '../../src/api/cfn/changing-actions.js';
import { readingActions } from '../../src/api/cfn/reading-actions.js';
import { client, hot, startWorld, value } from '../api/support.js';
import { fuzz, soupOf, TIMEOUT } from './support.js';

// TemplateURL is safe here: the service has an empty allow-list, so it fetches nothing.
const NAMES =
  `StackName LogicalResourceId PhysicalResourceId TemplateBody TemplateURL NextToken ChangeSetName ChangeSetType
  TimeoutInMinutes DisableRollback OnFailure UsePreviousTemplate StackStatusFilter.member.1 Parameters.member.1.ParameterKey
  Parameters.member.1.ParameterValue Parameters.member.1.UsePreviousValue Parameters.member.99999999999.ParameterKey
  Tags.member.1.Key Tags.member.1.Value RetainResources.member.1 EnableTerminationProtection Status UniqueId ContentType
  Signature SignatureVersion AWSAccessKeyId Timestamp Expires __proto__`.split(/\s+/);
const TEMPLATE = JSON.stringify(hot({ r: value() }, { parameters: { p: { type: 'string', default: '' } } }));
const TEXT = fc.oneof(
  fc.constantFrom('web', 'r', 'p', 'true', 'JSON', '2', '-1', '1e999', '', TEMPLATE),
  soupOf(['/', '%', '\0', '<', '&', '{', '[', '"', ':', 'arn:', 'a', '9', '..'], 4),
);
const REQUEST = fc.record({
  Action: fc.constantFrom(...Object.keys({ ...readingActions, ...changingActions }), 'constructor'),
  usual: fc.subarray(
    [
      ['StackName', 'web'],
      ['LogicalResourceId', 'r'],
      ['TemplateBody', TEMPLATE],
    ],
    { minLength: 1 },
  ),
  more: fc.array(fc.tuple(fc.constantFrom(...NAMES), TEXT), { maxLength: 4 }),
});

test('no request to the query API gets a 500', { timeout: TIMEOUT }, async () => {
  const { service, log } = await startWorld({ auth: 'none' });
  await client(service.url).create('web', hot({ r: value() }));
  await fuzz(REQUEST, 200, async ({ Action, usual, more }) => {
    const body = new URLSearchParams([...new Map([['Action', Action], ...usual, ...more])]);
    const reply = await fetch(service.url, { method: 'POST', body });
    expect(reply.status, `${await reply.text()} ${JSON.stringify(log.at(-1))}`).toBeLessThan(500);
  });
});
