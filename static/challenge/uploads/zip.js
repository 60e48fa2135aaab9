// Presents a picked folder as one uncompressed ZIP64 archive, so that the server meets only one kind of upload.
// The Blob refers to the files on disk and holds none of them; the same folder always gives the same bytes.

const READ_BYTES = 4 * 2 ** 20;
const ZIP64_VERSION = 45;
const UTF8_NAMES = 0x800;
const FIRST_DAY_OF_1980 = 0x21;
const SEE_ZIP64 = 0xffffffff;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

function updateCrc(crc, bytes) {
  for (let index = 0; index < bytes.length; index++) crc = CRC_TABLE[(crc ^ bytes[index]) & 0xff] ^ (crc >>> 8);
  return crc;
}

// Blob.arrayBuffer came only with Safari 14, and its absence would pass for a file that cannot be read.
export function readBytes(blob) {
  return new Response(blob).arrayBuffer();
}

export async function crc32(blob, onRead = () => {}) {
  let crc = -1;
  for (let start = 0; start < blob.size; start += READ_BYTES) {
    const bytes = new Uint8Array(await readBytes(blob.slice(start, start + READ_BYTES)));
    crc = updateCrc(crc, bytes);
    onRead(bytes.length);
  }
  return ~crc >>> 0;
}

// Each field is [width in bytes, value], written little-endian.
function record(...fields) {
  const bytesOf = ([width, value]) => Array.from({ length: width }, (_, place) => Math.floor(value / 256 ** place) % 256);
  return Uint8Array.from(fields.flatMap(bytesOf));
}

export async function zipFolder(files, onRead) {
  const parts = [];
  const directory = [];
  let offset = 0;
  for (const file of [...files].sort((a, b) => (a.webkitRelativePath < b.webkitRelativePath ? -1 : 1))) {
    const name = new TextEncoder().encode(file.webkitRelativePath);
    const extra = record([2, 1], [2, 24], [8, file.size], [8, file.size], [8, offset]);
    const shared = [
      [2, ZIP64_VERSION], [2, UTF8_NAMES], [2, 0], [2, 0], [2, FIRST_DAY_OF_1980],
      [4, await crc32(file, onRead)], [4, SEE_ZIP64], [4, SEE_ZIP64], [2, name.length], [2, extra.length],
    ];
    const header = record([4, 0x04034b50], ...shared);
    parts.push(header, name, extra, file);
    directory.push(record([4, 0x02014b50], [2, ZIP64_VERSION], ...shared, [10, 0], [4, SEE_ZIP64]), name, extra);
    offset += header.length + name.length + extra.length + file.size;
  }
  const listing = new Blob(directory);
  const end64 = record(
    [4, 0x06064b50], [8, 44], [2, ZIP64_VERSION], [2, ZIP64_VERSION], [8, 0],
    [8, files.length], [8, files.length], [8, listing.size], [8, offset],
  );
  const locator = record([4, 0x07064b50], [4, 0], [8, offset + listing.size], [4, 1]);
  const end = record([4, 0x06054b50], [4, 0], [4, SEE_ZIP64], [4, SEE_ZIP64], [4, SEE_ZIP64], [2, 0]);
  const folder = files[0].webkitRelativePath.split("/")[0];
  return new File([...parts, listing, end64, locator, end], `${folder}.zip`, { lastModified: 0 });
}
