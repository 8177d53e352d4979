import fs from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { attempt } from "../../base/attempt.ts";

/** A longer line holds a tool's output, not a figure, and is passed over. */
const MAX_LINE_LENGTH = 8_000_000;
const READ_BYTES = 64 * 1024;

/** Turns bytes, as they come, into what `read` makes of each line. Clients mix other text into their JSON. */
export class JsonLines<T> {
  private readonly decoder = new StringDecoder();
  private line = "";
  private offset = 0;

  constructor(private readonly read: (value: unknown) => T[]) {}

  add(chunk: Buffer): T[] {
    return this.decoder
      .write(chunk)
      .split("\n")
      .flatMap((piece, index) => {
        const ended = index > 0 ? this.flush() : [];
        if (this.line.length <= MAX_LINE_LENGTH) this.line += piece;
        return ended;
      });
  }

  flush(): T[] {
    const { line } = this;
    this.line = "";
    return line.length > MAX_LINE_LENGTH ? [] : readLeniently(line, this.read);
  }

  /** Takes in what has been added to a file since the last call. */
  follow(file: string): T[] {
    const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      const buffer = Buffer.alloc(READ_BYTES);
      const found: T[] = [];
      for (;;) {
        const length = fs.readSync(descriptor, buffer, 0, READ_BYTES, this.offset);
        if (length === 0) return found;
        this.offset += length;
        found.push(...this.add(buffer.subarray(0, length)));
      }
    } finally {
      fs.closeSync(descriptor);
    }
  }
}

export function readLeniently<T>(json: string, read: (value: unknown) => T[]): T[] {
  return attempt(() => read(JSON.parse(json)), []);
}
