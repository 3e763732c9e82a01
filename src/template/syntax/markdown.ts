// Users' text, made safe to put in Markdown.

/** Nothing in the result is markup, HTML or a link. */
export const escapeMarkdown = (text: string): string =>
  text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>&|~#!$@]|:(?=\/\/)|(?<=www)\./gi, '\\$&');

/** In a code span, GitHub also leaves alone what looks like a mention or an issue's number. */
export function inlineCode(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = '`'.repeat(longest + 1);
  const padding = longest > 0 || text === '' ? ' ' : '';
  return `${fence}${padding}${text.replace(/[\r\n\u2028\u2029]/g, ' ')}${padding}${fence}`;
}
