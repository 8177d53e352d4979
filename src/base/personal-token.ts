let token: string | undefined;

/** Takes it out of the environment, so that no test, agent or git hook that this process starts inherits it. */
export function withholdPersonalToken(): void {
  token = process.env.FAIRGREEN_TOKEN?.trim() || undefined;
  delete process.env.FAIRGREEN_TOKEN;
}

export function personalToken(): string | undefined {
  return token;
}
