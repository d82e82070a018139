// The JavaScript half of src/value.hpp: reading and making values for C++, and the objects that stand for C++'s.

/** An object's link to C++: { box, id, owner, notes, handles }. A handle has its owner's box. */
export const SLOT = Symbol("earful");
/** By name. C++ declares them. */
export const classes = {};
/** The state of the call from JavaScript that is running. */
export const call = { values: [undefined, null, false, true], Engine: null, Building: null, thrown: null };

const { values } = call;
const ERRORS = { TypeError, RangeError, Error };
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const literals = new Map();
const identities = new Map();
let wasm;
let bytes = new Uint8Array();
let doubles;

export function start(exports) {
  wasm = exports;
}

/** Growing the memory empties every view of it. */
function heap() {
  if (bytes.length === 0) {
    bytes = new Uint8Array(wasm.memory.buffer);
    doubles = new Float64Array(wasm.memory.buffer);
  }
  return bytes;
}

const textAt = (address) => decoder.decode(heap().subarray(address, heap().indexOf(0, address)));

export function literal(address) {
  let text = literals.get(address);
  if (text === undefined) {
    text = textAt(address);
    literals.set(address, text);
  }
  return text;
}

export function refer(value) {
  if (value === undefined) return 0;
  return value === null ? 1 : values.push(value) - 1;
}

export function isRecord(value) {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

const isFloats = (value) => value instanceof Float32Array || value instanceof Float64Array;
const isList = (value) => Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
const withArticle = (noun) => (/^[AEIO]/i.test(noun) ? "an " : "a ") + noun;

function describe(value) {
  if (value === undefined || value === null || typeof value === "number") return String(value);
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (value instanceof Promise) return "a Promise: await it";
  return withArticle(typeof value === "object" ? (value.constructor?.name ?? "object") : typeof value);
}

function mismatch(name, expected, value) {
  throw new TypeError(`${literal(name)} must be ${expected}, not ${describe(value)}`);
}

function typed(ref, name, type) {
  return typeof values[ref] === type ? values[ref] : mismatch(name, `a ${type}`, values[ref]);
}

export function checkKeys(record, known, subject) {
  for (const key in record) {
    if (known.includes(key)) continue;
    throw new TypeError(`${subject} has no option "${key}"; it has ${known.join(", ") || "none"}`);
  }
}

export const isNative = (value, type) => value instanceof classes[type] && value[SLOT] !== undefined;

export function boxOf(object) {
  const { owner } = object[SLOT];
  if (owner[SLOT].box === 0) throw new Error(`this ${owner.constructor.name} has been closed`);
  return owner[SLOT].box;
}

const familyOf = (type) => (type === "Room" || type === "Portal" ? "Building" : "Engine");

function create(type, slot) {
  // Sealed, so that a misspelt property is an error and not a new one.
  return Object.seal(Object.create(classes[type].prototype, { [SLOT]: { value: slot } }));
}

const boxes = new FinalizationRegistry((box) => wasm.release(box));
const entries = new FinalizationRegistry(({ table, key }) => table.get(key)?.deref() ?? table.delete(key));

function remember(table, key, object) {
  table.set(key, new WeakRef(object));
  entries.register(object, { table, key });
}

/** Frees it now, where the garbage collector would later. */
export function release(object) {
  const slot = object[SLOT];
  if (slot.box === 0) return;
  boxes.unregister(object);
  wasm.release(slot.box);
  slot.box = 0;
}

function flatten(value, name, width) {
  const expected = width === 1 ? "an array of numbers" : `an array of ${width} numbers for each item`;
  if (!isFloats(value)) {
    if (!Array.isArray(value)) mismatch(name, `${expected}, or a Float32Array`, value);
    const rows = isList(value[0]);
    const flat = new Float64Array(rows ? value.length * width : value.length);
    let next = 0;
    for (const row of rows ? value : [value]) {
      if (rows && row?.length !== width) mismatch(name, expected, row);
      for (const number of row) flat[next++] = typeof number === "number" ? number : mismatch(name, expected, number);
    }
    value = flat;
  }
  if (value.length % width !== 0) throw new RangeError(`${literal(name)} must have ${width} numbers for each item`);
  return value;
}

const TESTS = {
  list: isList,
  ids: (value) => value instanceof BigUint64Array,
  string: (value) => typeof value === "string",
  function: (value) => typeof value === "function",
};

const reading = {
  member: (object, key) => refer(values[object][literal(key)]),
  item: (list, index) => refer(values[list][index]),
  is: (ref, type) => TESTS[literal(type)]?.(values[ref]) ?? isNative(values[ref], literal(type)),
  length: (ref, name) => (isList(values[ref]) ? values[ref].length : mismatch(name, "an array", values[ref])),
  entries(ref, name) {
    const value = values[ref];
    if (value instanceof Map) return refer([...value]);
    return isRecord(value) ? refer(Object.entries(value)) : mismatch(name, "a Map or a plain object", value);
  },
  check_keys(ref, name, keys) {
    if (!isRecord(values[ref])) mismatch(name, "a plain object", values[ref]);
    checkKeys(values[ref], literal(keys).split(", "), literal(name));
  },
  read_boolean: (ref, name) => typed(ref, name, "boolean"),
  read_number: (ref, name) => typed(ref, name, "number"),
  read_integer(ref, name, low, high) {
    const value = values[ref];
    if (!Number.isInteger(value)) mismatch(name, "a whole number", value);
    high = Math.min(high, Number.MAX_SAFE_INTEGER);
    if (value >= low && value <= high) return value;
    throw new RangeError(`${literal(name)} must be from ${low} to ${high}, not ${value}`);
  },
  read_text(ref, name, out, room) {
    const text = encoder.encode(typed(ref, name, "string"));
    if (text.length <= room) heap().set(text, out);
    return text.length;
  },
  read_tuple(ref, name, out, count) {
    const value = values[ref];
    if (!isList(value) || value.length !== count) mismatch(name, `an array of ${count} numbers`, value);
    heap();
    for (let i = 0; i < count; ++i) {
      doubles[out / 8 + i] = typeof value[i] === "number" ? value[i] : mismatch(name, "made of numbers", value[i]);
    }
  },
  flatten: (ref, name, width) => refer(flatten(values[ref], name, width)),
  copy_numbers(ref, first, count, out, size) {
    const Numbers = TESTS.ids(values[ref]) ? BigUint64Array : size === 4 ? Float32Array : Float64Array;
    new Numbers(heap().buffer, out, count).set(values[ref].subarray(first, first + count));
  },
  read_box(ref, name, type) {
    const value = values[ref];
    if (!isNative(value, literal(type))) mismatch(name, withArticle(literal(type)), value);
    if (value instanceof classes.Scene) call.Engine ??= value[SLOT].owner;
    return boxOf(value);
  },
  read_id(ref, name, type) {
    const value = values[ref];
    if (!isNative(value, literal(type))) mismatch(name, withArticle(literal(type)), value);
    const family = familyOf(literal(type));
    call[family] ??= value[SLOT].owner;
    if (value[SLOT].owner === call[family]) return value[SLOT].id;
    throw new RangeError(`${literal(name)} belongs to another ${family.toLowerCase()}`);
  },
};

const making = {
  make_number: refer,
  make_id: (id) => refer(BigInt.asUintN(64, id)),
  make_text: (text, size) => refer(decoder.decode(heap().subarray(text, text + size))),
  // Frozen, since `emitter.position[0] = 1` would change only this copy.
  make_point: (x, y, z) => refer(Object.freeze([x, y, z])),
  make_floats: (address, count) => refer(new Float32Array(heap().buffer, address, count).slice()),
  make_list: () => refer([]),
  make_record: () => refer({}),
  make_map: () => refer(new Map()),
  push: (list, value) => values[list].push(values[value]),
  put: (record, key, value) => (values[record][literal(key)] = values[value]),
  freeze: (list) => Object.freeze(values[list]),
  insert: (map, key, value) => values[map].set(values[key], values[value]),
  make_owner(type, box, identity) {
    const known = identities.get(identity)?.deref();
    if (known) {
      wasm.release(box);
      return refer(known);
    }
    const object = create(literal(type), { box, id: 0n, owner: null, notes: {}, handles: {} });
    object[SLOT].owner = object;
    boxes.register(object, box, object);
    if (identity !== 0) remember(identities, identity, object);
    return refer(object);
  },
  make_handle(typeName, id) {
    const type = literal(typeName);
    const owner = call[familyOf(type)];
    const table = (owner[SLOT].handles[type === "Swarm" ? "Emitter" : type] ??= new Map());
    let object = table.get(id)?.deref();
    if (!object) {
      object = create(type, { box: 0, id, owner, notes: null, handles: null });
      if (id !== 0n) remember(table, id, object);
    }
    return refer(object);
  },
  notes: (owner) => refer((values[owner] ?? call.Engine)[SLOT].notes),
};

export const imports = {
  ...reading,
  ...making,
  call_back(callback, first, second) {
    const provider = values[callback];
    try {
      const result = provider(values[first], values[second]);
      if (typeof result === "number") return result;
      // Only a provider of single rays has a second argument, and a result.
      if (second !== 0) throw new TypeError(`the occlusion provider must return a number, not ${describe(result)}`);
    } catch (error) {
      call.thrown ??= { error };
    }
    return NaN;
  },
  fail(type, message) {
    call.thrown ??= { error: new ERRORS[literal(type)](textAt(message)) };
  },
  milliseconds: () => performance.now(),
};
