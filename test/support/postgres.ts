import { randomUUID } from 'node:crypto';
import pg from 'pg';

/** The URL of a server on which the tests may make databases. */
export const SERVER = process.env.CONVECT_TEST_POSTGRES;

export async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

export async function newDatabase(server = SERVER) {
  const name = `convect_test_${randomUUID().replaceAll('-', '')}`;
  await query(server, `create database ${name}`);
  return Object.assign(new URL(server), { pathname: name }).href;
}

export const dropDatabase = (url, server = SERVER) =>
  query(server, `drop database if exists ${new URL(url).pathname.slice(1)} with (force)`);
