export const REMOTE = "origin";

export const REMOTE_BRANCHES = `refs/remotes/${REMOTE}`;
