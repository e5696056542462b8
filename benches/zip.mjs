// Writes a ZIP archive, which Node's library cannot.

import { gzipSync } from "node:zlib";

const SIGNATURES = { member: 0x04034b50, directoryEntry: 0x02014b50, end: 0x06054b50 };
const VERSION = 20;
const UTF8_NAMES = 0x800;
const STORED = 0;
const DEFLATED = 8;
/** 1 January 1980. */
const DATE = 0x21;
const GZIP_HEADER_BYTES = 10;

const u16 = (number) => Buffer.from(Uint16Array.of(number).buffer);
const u32 = (number) => Buffer.from(Uint32Array.of(number).buffer);

/**
 * At most 65,535 files as one archive, which a page can take as a single file.
 * Text is deflated. Bytes are stored as they are, as Power BI stores a model.
 * @param {Map<string, string | Buffer>} files
 */
export function zip(files) {
  const members = [];
  const directory = [];
  let offset = 0;
  for (const [path, content] of files) {
    const name = Buffer.from(path);
    const { header, body } = compress(name, content);
    const member = Buffer.concat([u32(SIGNATURES.member), header, name, body]);
    members.push(member);

    // The zeros are the length of the comment, the disk number and the attributes.
    directory.push(u32(SIGNATURES.directoryEntry), u16(VERSION), header, Buffer.alloc(10), u32(offset), name);
    offset += member.length;
  }

  const listing = Buffer.concat(directory);
  return Buffer.concat([...members, listing, endRecord(files.size, listing.length, offset)]);
}

/** A member's bytes, and the fields that its own header and its entry in the directory share. */
function compress(name, content) {
  // A gzip stream is a header, the deflated bytes, and then the checksum and length that ZIP wants.
  const gzip = gzipSync(content);
  const checksum = gzip.subarray(-8, -4);
  const length = gzip.subarray(-4);
  const isStored = Buffer.isBuffer(content);
  const body = isStored ? content : gzip.subarray(GZIP_HEADER_BYTES, -8);

  const format = [VERSION, UTF8_NAMES, isStored ? STORED : DEFLATED].map(u16);
  const modified = [u16(0), u16(DATE)];
  const lengths = [u32(body.length), length, u16(name.length), u16(0)];
  return { header: Buffer.concat([...format, ...modified, checksum, ...lengths]), body };
}

function endRecord(memberCount, directoryBytes, directoryOffset) {
  const diskNumbers = u32(0);
  const counts = [u16(memberCount), u16(memberCount)];
  const commentLength = u16(0);
  const place = [u32(directoryBytes), u32(directoryOffset)];
  return Buffer.concat([u32(SIGNATURES.end), diskNumbers, ...counts, ...place, commentLength]);
}
