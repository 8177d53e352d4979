export const CONFIG_FILE = "fairgreen.yaml";

/** The project's rules for a fixer, in prose. */
export const RULES_FILE = "FAIRGREEN-FIX.md";
