// The command line's bundle runs from a code cache, where `import()` does not work.
export function importModule(name: string): Promise<unknown> {
  return import(name);
}
