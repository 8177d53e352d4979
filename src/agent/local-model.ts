import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { peerDependencies } from "../../package.json";
import { proxyAgent } from "../base/http.ts";
import { packageRoot, runtimeFile } from "../base/install.ts";
import { createQueue } from "../base/queue.ts";
import { errorCode, messageOf, Refusal } from "../base/refusal.ts";
import type { Question, Sample, Sampler } from "./sampler.ts";

/** Apache-2.0, about 1 GB. The file is named, so that no request is needed once it is on disk. */
const DEFAULT_MODEL = "hf:Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF/qwen2.5-coder-1.5b-instruct-q4_k_m.gguf";

const LIBRARY = "node-llama-cpp";
const CONTEXT_TOKENS = 4096;
const BAR_WIDTH = 24;

/** llama.cpp's threads spin while they wait for each other, so one that has no core slows all many times over. */
const THREADS = Math.max(1, os.availableParallelism() - 1);

interface Download {
  totalSize: number;
  downloadedSize: number;
}

interface ChatSession {
  prompt(
    text: string,
    options: { temperature: number; seed: number; maxTokens: number; signal: AbortSignal },
  ): Promise<string>;
  dispose(options: { disposeSequence: false }): void;
}

interface LoadedModel {
  createContext(options: { contextSize: { max: number } }): Promise<{ getSequence(): unknown }>;
}

/** The part of the library that is used. It is an optional install, so its own types may be absent. */
interface Library {
  getLlama(options: { build: "never"; logLevel: "error"; maxThreads: number }): Promise<{
    loadModel(options: { modelPath: string }): Promise<LoadedModel>;
  }>;
  resolveModelFile(
    uri: string,
    options: { directory: string; cli: false; signal: AbortSignal; onProgress(download: Download): void },
  ): Promise<string>;
  LlamaChatSession: new (options: { contextSequence: unknown; systemPrompt: string }) => ChatSession;
}

interface ModelHost {
  /** What a relative file name starts from. */
  root: string;
  signal: AbortSignal;
  progress(step: string): void;
}

export async function loadLibrary(): Promise<Library> {
  try {
    return await createRequire(import.meta.url)(runtimeFile("import-module.cjs")).importModule(LIBRARY);
  } catch (error) {
    if (errorCode(error) !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new Refusal("LOCAL_MODEL_MISSING", {
      problem: `\`model: local\` needs ${LIBRARY}, which is an optional install.`,
      remedy: `Install it beside Fairgreen (${packageRoot}), in the same way: npm install ${LIBRARY}@${peerDependencies[LIBRARY]}`,
    });
  }
}

function progressBar({ totalSize, downloadedSize }: Download): string {
  const filled = totalSize > 0 ? Math.round((BAR_WIDTH * downloadedSize) / totalSize) : 0;
  const megabytes = (bytes: number): number => Math.round(bytes / 1e6);
  return `downloading the model ${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${megabytes(downloadedSize)} of ${megabytes(totalSize)} MB`;
}

async function loadSequence(library: Library, uri: string, { signal, progress }: ModelHost): Promise<unknown> {
  const directory = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "fairgreen", "models");
  try {
    // The library downloads with Node's own fetch.
    (await import("undici")).setGlobalDispatcher(await proxyAgent());
    const onProgress = (download: Download): void => progress(progressBar(download));
    const modelPath = await library.resolveModelFile(uri, { directory, cli: false, signal, onProgress });
    progress("loading the model");
    const llama = await library.getLlama({ build: "never", logLevel: "error", maxThreads: THREADS });
    const model = await llama.loadModel({ modelPath });
    return (await model.createContext({ contextSize: { max: CONTEXT_TOKENS } })).getSequence();
  } catch (error) {
    signal.throwIfAborted();
    throw new Refusal("LOCAL_MODEL_FAILED", {
      problem: `The local model ${uri} could not be loaded: ${messageOf(error)}`,
      remedy: "Check the connection, or name a GGUF file of your own: model: { provider: local, name: PATH }",
    });
  }
}

/** A worker or an evaluation runs many sessions in one process, and a model takes gigabytes. */
const loaded = new Map<string, unknown>();
/** A loaded model holds one conversation at a time. */
const inTurn = createQueue();

/** A model in this process. It is downloaded and loaded when first asked, so a fix by rules never waits for it. */
export async function localSampler(name: string | undefined, host: ModelHost): Promise<Sampler> {
  const library = await loadLibrary();
  const model = name ?? DEFAULT_MODEL;
  const uri = /^(hf|https?):/.test(model) ? model : path.resolve(host.root, model.replace(/^~(?=\/)/, os.homedir()));
  const answer = async ({ system, prompt, sampling, signal }: Question): Promise<Sample> => {
    if (!loaded.has(uri)) loaded.set(uri, await loadSequence(library, uri, host));
    // The sequence is kept, so that a repeated prompt is not evaluated again.
    const chat = new library.LlamaChatSession({ contextSequence: loaded.get(uri), systemPrompt: system });
    try {
      const { temperature, seed, maxOutputTokens } = sampling;
      return {
        kind: "reply",
        text: await chat.prompt(prompt, { temperature, seed, maxTokens: maxOutputTokens, signal }),
      };
    } catch (error) {
      signal.throwIfAborted();
      return { kind: "rejected", reason: `The local model failed: ${messageOf(error)}` };
    } finally {
      chat.dispose({ disposeSequence: false });
    }
  };
  return (question) => inTurn(() => answer(question));
}
