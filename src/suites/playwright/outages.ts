const NO_BROWSER =
  /^(?:Error: )?browserType\.launch\w*: (Executable doesn't exist at .*|Failed to launch \w+ because executable doesn't exist.*|\w+ distribution '.*' is not found.*|[\s\S]{0,300}Host system is missing dependencies|[\s\S]{0,8000}error while loading shared libraries.*)/;

/** What to tell when an error says that the machine has no browser that starts. No change to the project cures that. */
export function browserOutageIn(message: string): string | null {
  const cause = NO_BROWSER.exec(message)?.[1]
    ?.split("\n")
    .at(-1)
    ?.replace(/^[║\s]+/, "");
  if (!cause) return null;
  const remedy =
    "Run `npx playwright install --with-deps`, or name an installed browser in `use.launchOptions.executablePath`.";
  return `The browser could not start. ${remedy}\n${cause}`;
}

export const SERVER_IN_THE_WAY =
  "Another server answers at the `webServer` address, and it may serve other code. Stop it, or set the suite's `network: false` to give the tests a network of their own under bubblewrap.";
