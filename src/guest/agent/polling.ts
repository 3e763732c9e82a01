// Reads the server's metadata by the transport that its `os-collect-config` names.
import { readIfPresent, statePath, writePrivate } from '../disk.js';
import { Field } from '../fields.js';
import type { Http } from '../http.js';
import { readIni } from '../ini.js';
import { valueAt } from '../metadata.js';
import { QueryApi } from '../query-api.js';
import { bootMetadata } from '../user-data.js';
import { callResource, loginOf } from './heat-session.js';

interface Collector {
  /** A section without it is out of use: Heat blanks the values of a transport that it drops. */
  readonly key: string;
  collect(section: Field, http: Http): Promise<unknown>;
}

const SETTINGS_KEY = 'os-collect-config';

const COLLECTORS: Readonly<Record<string, Collector>> = {
  cfn: {
    key: 'metadata_url',
    async collect(section, http) {
      const text = (key: string): string => section.at(key).text();
      const access = {
        url: text('metadata_url'),
        accessKey: text('access_key_id'),
        secretKey: text('secret_access_key'),
      };
      const [, resource = '', inner = ''] =
        /^(.+?)\.Metadata(?:\.(.+))?$/.exec(text('path')) ?? section.at('path').refuse('must be NAME.Metadata');
      return valueAt((await new QueryApi(access, http).describe(text('stack_name'), resource)).metadata, inner);
    },
  },
  heat: {
    key: 'auth_url',
    collect: async (section, http) =>
      Field.parse(await callResource(http, loginOf(section), 'metadata'), 'The reply').at('metadata').value,
  },
  request: {
    key: 'metadata_url',
    // Swift's object is empty until the first metadata is put there.
    collect: async (section, http) =>
      Field.parse((await http.text({ url: section.at('metadata_url').text() })) || '{}', 'The metadata').value,
  },
};

function collectorOf(settings: Field): ((http: Http) => Promise<unknown>) | undefined {
  const entry = Object.entries(COLLECTORS).find(([name, { key }]) => settings.at(name, key).value);
  return entry && ((http) => entry[1].collect(settings.at(entry[0]), http));
}

/** Gives what polls once, or nothing if this server was given no transport. */
export function pollerOf(configFile: string, http: Http): (() => Promise<Field>) | undefined {
  const configured = readIni(configFile);
  const initial = collectorOf(configured) ? configured : bootMetadata().at(SETTINGS_KEY);
  const first = collectorOf(initial);
  if (!first) {
    if (initial.at('zaqar', 'queue_id').value)
      throw new Error('ZAQAR_MESSAGE is not supported: choose a polling transport.');
    return undefined;
  }
  // An update may switch the transport. A server made from this one's disk has another key, so it starts afresh.
  const record = statePath('transport', JSON.stringify(initial.value));
  return async () => {
    const saved = readIfPresent(record) ?? '{}';
    const collect = collectorOf(Field.parse(saved, record)) ?? first;
    const metadata = new Field(await collect(http), 'Metadata');
    const latest = metadata.at(SETTINGS_KEY);
    if (collectorOf(latest) && JSON.stringify(latest.value) !== saved)
      writePrivate(record, JSON.stringify(latest.value));
    return metadata;
  };
}
