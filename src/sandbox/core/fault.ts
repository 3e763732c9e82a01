/** A refusal. Each service's dialect words it as that service's fault document. */
export class Fault extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** The service's own name for it, where its faults have names. */
    readonly type?: string,
  ) {
    super(message);
  }
}

export const badRequest = (message: string, type?: string): Fault => new Fault(400, message, type);
export const forbidden = (message: string, type?: string): Fault => new Fault(403, message, type);
export const notFound = (message: string, type?: string): Fault => new Fault(404, message, type);
export const conflict = (message: string, type?: string): Fault => new Fault(409, message, type);
export const unauthorized = (): Fault => new Fault(401, 'The request you have made requires authentication.');

export function raise(fault: Fault): never {
  throw fault;
}

/** Runs a step that belongs to another request's input, so that "not found" becomes "bad request". */
export function asInput<T>(step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof Fault && error.status === 404 ? badRequest(error.message) : error;
  }
}
