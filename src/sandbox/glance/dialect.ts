import { STATUS_CODES } from 'node:http';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { badRequest, forbidden, notFound } from '../core/fault.js';
import { isoSeconds } from '../core/values.js';

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const withinGlance = (url: URL): string => url.pathname.replace(/^\/image/, '') + url.search;

export const glanceDialect: Dialect = {
  ...commonDialect,
  updateMethod: 'PATCH',
  createdStatus: 201,
  deletedStatus: 204,
  newestFirst: true,
  stamp: (before) => ({ created_at: before?.created_at ?? isoSeconds(), updated_at: isoSeconds() }),
  pageLinks(context, plural, next) {
    const first = new URL(context.url);
    first.searchParams.delete('marker');
    return { first: withinGlance(first), schema: `/v2/schemas/${plural}`, next: next && withinGlance(next) };
  },
  faultReply({ status, message }) {
    const title = `${status} ${STATUS_CODES[status]}`;
    return {
      status,
      headers: { 'content-type': 'text/html; charset=UTF-8' },
      body: `<html>\n <head>\n  <title>${title}</title>\n </head>\n <body>\n  <h1>${title}</h1>\n  ${escaped(message)}<br /><br />\n\n\n\n </body>\n</html>`,
    };
  },
  missing: (title, id) => notFound(`No ${title} found with ID ${id}`),
  forbidden: (action, singular) => forbidden(`You are not authorized to complete ${action}_${singular} action.`),
  readOnlyField: (_singular, name) => forbidden(`Attribute '${name}' is read-only.`),
  badField: (name, reason) => badRequest(`Provided object does not match schema 'image': ${name}: ${reason}`),
};
