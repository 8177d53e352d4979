import type { ReactNode } from "react";
import type { Test } from "../../api/types.ts";
import { Download, TextFile } from "../../ui/evidence.tsx";
import { Facts } from "../../ui/layout.tsx";
import { Pictures } from "../../ui/pictures.tsx";
import { Disclosure, Output } from "../../ui/text.tsx";

type Attachment = NonNullable<Test["attachments"]>[number];

const CAPTIONS: Record<string, string> = {
  expected: "Expected",
  actual: "Actual",
  diff: "Difference",
  screenshot: "Screenshot",
};

const SIDES: Record<string, "before" | "after"> = { expected: "before", actual: "after" };

const isImage = ({ file }: Attachment): boolean => /\.(png|jpe?g|gif|webp)$/i.test(file);
const isText = ({ file, kind }: Attachment): boolean => kind === "page" || /\.(txt|md|log|json|ya?ml)$/i.test(file);

export function fileOfRun(run: string, name: string): string {
  return `/runs/${run}/files/${encodeURIComponent(name)}`;
}

function Attachments({ run, attachments }: { run: string; attachments: Attachment[] }): ReactNode {
  const images = attachments.filter(isImage);
  const others = attachments.filter((attachment) => !isImage(attachment) && !isText(attachment));
  return (
    <>
      <Pictures
        pictures={images.map(({ kind, name, file }) => ({
          caption: CAPTIONS[kind] ?? name,
          path: fileOfRun(run, file),
          side: SIDES[kind],
        }))}
      />
      {attachments.filter(isText).map(({ kind, name, file }) => (
        <Disclosure key={file} summary={kind === "page" ? "The page, as text" : name}>
          <TextFile name={file} path={fileOfRun(run, file)} />
        </Disclosure>
      ))}
      {others.length > 0 && (
        <div className="row">
          {others.map(({ name, file }) => (
            <Download key={file} name={file} path={fileOfRun(run, file)}>
              {name}
            </Download>
          ))}
        </div>
      )}
    </>
  );
}

/** What one test left behind in one run. */
export function TestEvidence({ run, test }: { run: string; test: Test }): ReactNode {
  const { failedTry, failure = failedTry, attachments = [] } = test;
  // Playwright ends its message with each step that it took.
  const [message, ...callLog] = failure?.message.trim().split(/\n+Call log:\n/) ?? [];
  const frames = failure?.stack.map(({ file, line, function: name = "" }) => `${file}:${line}  ${name}`) ?? [];
  const code = (text: string | undefined): ReactNode => text !== undefined && <code className="prose">{text}</code>;
  return (
    <>
      {message && <Output>{message}</Output>}
      {failure?.expected !== undefined && (
        <Facts facts={{ Expected: code(failure.expected), Actual: code(failure.actual) }} />
      )}
      <Attachments run={run} attachments={attachments} />
      {callLog.length > 0 && (
        <Disclosure summary="Call log">
          <Output>{callLog.join("\n")}</Output>
        </Disclosure>
      )}
      {frames.length > 1 && (
        <Disclosure summary="Stack">
          <Output>{frames.join("\n")}</Output>
        </Disclosure>
      )}
    </>
  );
}

export function placeOf({ file, failure }: Test): string {
  return [failure?.file ?? file, failure?.line].filter(Boolean).join(":");
}
