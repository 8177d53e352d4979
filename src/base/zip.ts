import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import zlib from "node:zlib";
import yauzl from "yauzl";

export interface ZipEntry {
  name: string;
  bytes: Buffer;
}

/** More would take the format's 64-bit form. */
const MAX_ENTRIES = 0xffff;
const [DEFLATED, NAMES_IN_UTF8, VERSION, FIRST_DAY] = [8, 0x800, 20, 0x21];

/** Throws for an archive that is damaged, locked, or holds more than `maxBytes`. */
export async function readZip(archive: Buffer, maxBytes: number): Promise<ZipEntry[]> {
  const zip = await yauzl.fromBufferPromise(archive);
  if (zip.entryCount >= MAX_ENTRIES) throw new Error("it holds too many files");
  const entries: ZipEntry[] = [];
  let size = 0;
  for await (const entry of zip.eachEntry()) {
    size += entry.uncompressedSize;
    if (size > maxBytes) throw new Error(`it holds over ${maxBytes / 2 ** 20} MB`);
    entries.push({ name: entry.fileName, bytes: await buffer(await zip.openReadStreamPromise(entry)) });
  }
  return entries;
}

function numbers(width: 2 | 4, ...values: number[]): Buffer {
  const bytes = Buffer.alloc(width * values.length);
  for (const [index, value] of values.entries()) bytes.writeUIntLE(value, index * width, width);
  return bytes;
}

/** The plainest form of the format, without dates. */
export async function writeZip(entries: readonly ZipEntry[]): Promise<Buffer> {
  const [files, index]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const { name, bytes } of entries) {
    const [label, packed] = [Buffer.from(name), await promisify(zlib.deflateRaw)(bytes)];
    const header = [
      numbers(2, VERSION, NAMES_IN_UTF8, DEFLATED, 0, FIRST_DAY),
      numbers(4, zlib.crc32(bytes), packed.length, bytes.length),
      numbers(2, label.length, 0),
    ];
    const file = Buffer.concat([numbers(4, 0x04034b50), ...header, label, packed]);
    index.push(
      numbers(4, 0x02014b50),
      numbers(2, VERSION),
      ...header,
      numbers(2, 0, 0, 0),
      numbers(4, 0, offset),
      label,
    );
    files.push(file);
    offset += file.length;
  }
  const listing = Buffer.concat(index);
  const end = [numbers(2, 0, 0, entries.length, entries.length), numbers(4, listing.length, offset), numbers(2, 0)];
  return Buffer.concat([...files, listing, numbers(4, 0x06054b50), ...end]);
}
