// Finds the links between the project's pages that lead nowhere.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

const proseOf = (file) => readFileSync(file, 'utf8').replace(/^```[\s\S]*?^```$/gm, '');

/** As GitHub makes them from headings. */
const anchorsOf = (file) =>
  Array.from(proseOf(file).matchAll(/^#+ (.*)$/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

export function brokenLinksIn(file) {
  const links = proseOf(file)
    .replace(/`[^`\n]*`/g, '')
    .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g);
  return [...links].flatMap(([link, path, anchor]) => {
    const target = path ? resolve(dirname(file), path) : file;
    return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : link.slice(1);
  });
}
