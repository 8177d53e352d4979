// Writes fairgreen.schema.json from the config's definition. A test fails when the two differ.
import { writeFileSync } from "node:fs";
import { build } from "esbuild";

const { outputFiles } = await build({
  entryPoints: ["src/config/schema.ts"],
  bundle: true,
  format: "esm",
  write: false,
});
const { configJsonSchema } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
);
writeFileSync("fairgreen.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
