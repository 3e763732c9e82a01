/** The database behind a store, for tests that look at its rows or tamper with them. The product has no such access. */
export const databaseOf = (store) => store.connection.db;
