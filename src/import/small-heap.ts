import { setFlagsFromString } from "node:v8";

/**
 * Between full collections V8 lets garbage grow to several times what is alive, our own code included. That was most
 * of a long import's memory. The usual setting comes back afterwards, since the code cache is tied to it.
 */
export async function withSmallHeap<T>(job: () => Promise<T>): Promise<T> {
  setFlagsFromString("--heap-growing-percent=100");
  try {
    return await job();
  } finally {
    setFlagsFromString("--heap-growing-percent=0");
  }
}
