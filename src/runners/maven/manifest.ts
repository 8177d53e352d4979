import { SaxesParser } from "saxes";
import type { TestKeys } from "../runner.ts";

interface Element {
  name: string;
  text: string;
  children: Element[];
}

function parseXml(text: string): Element {
  const root: Element = { name: "", text: "", children: [] };
  const open = [root];
  const parser = new SaxesParser();
  const addText = (more: string): void => {
    (open.at(-1) ?? root).text += more.trim();
  };
  parser.on("opentag", ({ name }) => {
    const element = { name, text: "", children: [] };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  // Maven reads more than XML allows, such as HTML's entities, and that must not hide a change.
  parser.on("error", () => {});
  parser.write(text).close();
  return root;
}

const TEST_PLUGIN = /^maven-(surefire|failsafe)-plugin$/;
const TEST_PROPERTY =
  /^(skip(Tests|ITs|Exec)|(maven\.test|surefire|failsafe|junit\.(jupiter|platform))\.(?!.*version).*|test|(excludedG|g)roups|argLine|jvm|enableAssertions|failIfNoTests|dependenciesToScan)$/;
const TEST_FOLDERS = /^test(SourceDirectory|OutputDirectory|Resources|Excludes|Includes)$/;

export function pomKeys(text: string): TestKeys {
  const keys: Record<string, unknown[]> = {};
  const add = (key: string, value: unknown): void => {
    keys[key] = [...(keys[key] ?? []), value];
  };
  const visit = (element: Element, parent: string): void => {
    const { name, children } = element;
    const artifact = children.find((child) => child.name === "artifactId")?.text ?? "";
    const settings = children.filter((child) => child.name === "configuration" || child.name === "executions");
    if (name === "plugin" && TEST_PLUGIN.test(artifact) && settings.length > 0) add(artifact, settings);
    if ((parent === "properties" && TEST_PROPERTY.test(name)) || TEST_FOLDERS.test(name)) add(name, element);
    for (const child of children) visit(child, name);
  };
  const root = parseXml(text);
  visit(root, "");
  // A property that the settings use is a setting too.
  const used = new Set([...JSON.stringify(keys).matchAll(/\$\{([\w.-]+)\}/g)].map(([, name]) => name));
  const properties = root.children[0]?.children.find(({ name }) => name === "properties")?.children ?? [];
  for (const property of properties) {
    if (used.has(property.name) && !/version/i.test(property.name)) add(property.name, property);
  }
  return keys;
}
