// Wait condition handles: where guests send their signals.

import {
  type Attribute,
  AWS_REPORT_MEMBERS,
  defineResource,
  fromPlain,
  type GuestReport,
  type Handlers,
  isJsonMap,
  type Json,
  prop,
  pythonJson,
  type ResourceState,
  readReport,
  reportEvent,
  secret,
  withReport,
} from '../../plugin/index.js';
import { SERVICE } from '../swift/api.js';
import { deleteSignals, inheritedReports, jsonIn, keepSignalSpot, OLD_URLS } from './handover.js';
import { checkSignalTransport, loginOf, openSignalContainer, SIGNAL_TRANSPORTS } from './transports.js';

export const reportsOf = ({ data }: ResourceState<unknown>): GuestReport[] =>
  (data.reports as GuestReport[] | undefined) ?? [];

function takingReports<P>(
  read: (payload: Json, number: number) => GuestReport,
  names: readonly [status: string, reason: string, data: string],
): Pick<Handlers<P>, 'signal' | 'addedMetadata'> {
  function taken(state: ResourceState<P>, payload: Json): GuestReport[] {
    const earlier = reportsOf(state);
    return withReport(earlier, read(payload, earlier.length + 1));
  }
  return {
    signal: {
      check: (state, payload) => void taken(state, payload),
      receive(context, payload) {
        const reports = taken(context, payload);
        context.set({ reports });
        return reportEvent(reports.at(-1) as GuestReport);
      },
    },
    addedMetadata: async (state) =>
      Object.fromEntries(
        reportsOf(state).map(({ id, status, reason, data }) => [
          id,
          { [names[0]]: status, [names[1]]: reason, [names[2]]: data },
        ]),
      ),
  };
}

function readAwsReport(payload: Json, number: number): GuestReport {
  const missing = AWS_REPORT_MEMBERS.filter((name) => !(isJsonMap(payload) && name in payload));
  if (missing.length > 0) throw new Error(`The signal lacks ${missing.join(', ')}.`);
  return readReport(payload, number, AWS_REPORT_MEMBERS);
}

/** `cfn-signal` writes Amazon's members, whichever handle its URL belongs to. */
export const readEitherReport = (payload: Json, number: number): GuestReport =>
  isJsonMap(payload) && 'Status' in payload ? readAwsReport(payload, number) : readReport(payload, number);

/** What goes into user data is recorded, so that a new public URL replaces no server. */
const recorded = (
  description: string,
  compute: (data: ResourceState<unknown>['data']) => unknown,
): Attribute<unknown> => ({
  kind: 'string',
  description,
  secret: true,
  compute: ({ data }) => compute(data),
});

/** Escapes what a URL may hold and a shell would act on. */
const forShell = (url: unknown): string =>
  String(url).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

export const heatHandle = defineResource({
  type: 'OS::Heat::WaitConditionHandle',
  description: 'Takes the signals that a wait condition waits for.',
  properties: {
    signal_transport: prop
      .string('How guests send them. With NO_SIGNAL the wait is met at once.')
      .default('TOKEN_SIGNAL')
      .oneOf(...SIGNAL_TRANSPORTS, 'TOKEN_SIGNAL'),
  },
  attributes: {
    token: recorded('For TOKEN_SIGNAL: the value of X-Auth-Token.', ({ token }) => token),
    endpoint: { ...recorded('For TOKEN_SIGNAL: where to POST.', ({ endpoint }) => endpoint), secret: false },
    curl_cli: recorded(
      "For TOKEN_SIGNAL: a command that signals success. Add --data-binary '{...}' to say more.",
      ({ token, endpoint }) =>
        token &&
        `curl -i -X POST -H 'X-Auth-Token: ${token}' -H 'Content-Type: application/json' -H 'Accept: application/json' ${forShell(endpoint)}`,
    ),
    signal: recorded('For the other transports: JSON with "alarm_url", and a login if that needs one.', ({ signal }) =>
      pythonJson(fromPlain(signal ?? {})),
    ),
  },
  check: (context) => checkSignalTransport(context, 'signal_transport', context.properties.signal_transport),
  async create(context) {
    const { guest } = context;
    const byTransport: Record<string, () => Promise<object>> = {
      TOKEN_SIGNAL: async () => ({ token: guest.token, endpoint: guest.tokenSignalUrl }),
      CFN_SIGNAL: async () => ({ signal: { alarm_url: guest.signedUrl('waitcondition') } }),
      HEAT_SIGNAL: async () => ({
        signal: { ...(await loginOf(context)), domain_id: 'convect', alarm_url: guest.tokenSignalUrl },
      }),
      TEMP_URL_SIGNAL: async () => ({ signal: { alarm_url: await openSignalContainer(context, true) } }),
    };
    const data = (await byTransport[context.properties.signal_transport]?.()) as Record<string, Json> | undefined;
    await context.record({ physicalId: context.marker.replaceAll('-', ''), data: { isHandle: true, ...data } });
  },
  delete: deleteSignals,
  handover: {
    asksHeat: ['token', 'endpoint', 'signal'],
    adopt(context) {
      const { data, attributes } = context.inherited;
      const alarm_url = data.swift_signal_url ?? data.ec2_signed_url ?? data.heat_signal_url;
      const signal = jsonIn(data.signal ?? attributes.signal) ?? (alarm_url && { alarm_url });
      const [token, endpoint] = [data.token ?? attributes.token, data.endpoint ?? attributes.endpoint];
      context.keep({
        isHandle: true,
        token: token || undefined,
        endpoint: endpoint || undefined,
        signal,
        reports: inheritedReports(context),
      });
      const transport = context.properties.signal_transport;
      if (transport === 'TEMP_URL_SIGNAL') keepSignalSpot(context, isJsonMap(signal) ? signal.alarm_url : undefined);
      else if (transport !== 'NO_SIGNAL') context.notice(OLD_URLS);
    },
    abandon: ({ data: { token, endpoint, container, signal } }) =>
      ({ token, endpoint, container, signal: JSON.stringify(signal) }) as Record<string, string | undefined>,
  },
  ...takingReports(readEitherReport, ['status', 'reason', 'data']),
});

export const awsHandle = defineResource({
  type: 'AWS::CloudFormation::WaitConditionHandle',
  description: 'A pre-signed URL that takes the signals that a wait condition waits for. Its reference is the URL.',
  local: true,
  properties: {},
  check: (context) => checkSignalTransport(context, [], 'CFN_SIGNAL'),
  create: ({ record, guest, marker }) =>
    record({ physicalId: marker.replaceAll('-', ''), data: { isHandle: true, url: guest.signedUrl('waitcondition') } }),
  referenceId: ({ data }) => secret(String(data.url)),
  handover: {
    asksHeat: [],
    adopt(context) {
      const url = context.inherited.data.ec2_signed_url ?? context.guest.signedUrl('waitcondition');
      context.keep({ isHandle: true, url, reports: inheritedReports(context) });
      context.notice(OLD_URLS);
    },
    abandon: ({ data }) => ({ ec2_signed_url: String(data.url) }),
  },
  ...takingReports(readAwsReport, ['Status', 'Reason', 'Data']),
});

export const updateHandle = defineResource({
  ...awsHandle,
  type: 'OS::Heat::UpdateWaitConditionHandle',
  description: 'A pre-signed URL that every update replaces, so that its wait condition waits again.',
  replaceOn: () => ['Its type' as never],
});

export const swiftHandle = defineResource({
  type: 'OS::Heat::SwiftSignalHandle',
  description:
    'A temporary URL in Swift that takes signals, so guests need no way to Convect. Its reference is the URL.',
  service: SERVICE,
  properties: {},
  attributes: {
    token: { kind: 'string', description: 'Empty: the URL needs none.', compute: () => '' },
    endpoint: recorded('Where to PUT.', ({ url }) => url),
    curl_cli: recorded(
      "A command that signals success. Add --data-binary '{...}' to say more.",
      ({ url }) => `curl -i -X PUT '${forShell(url)}'`,
    ),
  },
  async create(context) {
    const url = await openSignalContainer(context, true);
    await context.record({ physicalId: context.defaultName(), data: { isHandle: true, url } });
  },
  delete: deleteSignals,
  handover: {
    asksHeat: ['endpoint'],
    adopt(context) {
      const url = context.inherited.data.endpoint ?? context.inherited.attributes.endpoint;
      if (typeof url !== 'string') throw new Error('its URL is missing.');
      context.keep({ isHandle: true, url });
      keepSignalSpot(context, url);
    },
    abandon: ({ data }) => ({ endpoint: String(data.url), container: data.container as string | undefined }),
  },
  referenceId: ({ data }) => secret(String(data.url)),
});
