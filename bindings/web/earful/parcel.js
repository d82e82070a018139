// Carries ranges of one module's memory to the same addresses in another's.
// A parcel is the number of ranges, then the address and size of each, then their bytes.

/** `table` is the address of the ranges' own addresses and sizes. It reuses `buffer` if that is large enough. */
export function gather(memory, table, count, buffer) {
  const ranges = new Uint32Array(memory.buffer, table, 2 * count);
  let next = 4 + ranges.byteLength;
  let size = next;
  for (let i = 0; i < count; ++i) size += ranges[2 * i + 1];
  if (!buffer || buffer.byteLength < size) buffer = new ArrayBuffer(2 * size);
  new Uint32Array(buffer, 0, 1)[0] = count;
  new Uint32Array(buffer, 4, 2 * count).set(ranges);
  const bytes = new Uint8Array(buffer);
  for (let i = 0; i < count; ++i) {
    bytes.set(new Uint8Array(memory.buffer, ranges[2 * i], ranges[2 * i + 1]), next);
    next += ranges[2 * i + 1];
  }
  return buffer;
}

export function scatter(memory, buffer) {
  const count = new Uint32Array(buffer, 0, 1)[0];
  const ranges = new Uint32Array(buffer, 4, 2 * count);
  const bytes = new Uint8Array(memory.buffer);
  let next = 4 + ranges.byteLength;
  for (let i = 0; i < count; ++i) {
    bytes.set(new Uint8Array(buffer, next, ranges[2 * i + 1]), ranges[2 * i]);
    next += ranges[2 * i + 1];
  }
}
