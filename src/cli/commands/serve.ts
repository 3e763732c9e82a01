export async function serve(_flags: unknown): Promise<void> {}
