// Loads the WebAssembly module, and builds the classes that its C++ declares.
import { SLOT, boxOf, call, checkKeys, classes, imports, isNative, isRecord, literal, refer, start } from "./values.js";

/** Each method's parameters, by "Class.method", as C++ declared them. */
export const signatures = new Map();

async function readFile(url) {
  if (url.protocol === "file:") return process.getBuiltinModule("fs").readFileSync(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`earful cannot load ${url}: HTTP status ${response.status}`);
  return response.arrayBuffer();
}

export async function compile(file) {
  const url = new URL(file, import.meta.url);
  return WebAssembly.compile(await readFile(url)).catch((cause) => {
    const message = `earful needs WebAssembly with SIMD and exceptions, and cannot compile ${url}: ${cause.message}`;
    throw new Error(message, { cause });
  });
}

let depth = 0;
/** Whether C++ is in the middle of a call, as it is inside an occlusion provider. */
export const insideCall = () => depth > 0;

function invoke(entry, self, input, name) {
  const { values, Engine, Building, thrown } = call;
  const slot = self?.[SLOT];
  const box = slot ? boxOf(self) : 0;
  const count = values.length;
  const stack = wasm.emscripten_stack_get_current();
  call.Engine = slot?.owner instanceof classes.Engine ? slot.owner : null;
  call.Building = slot?.owner instanceof classes.Building ? slot.owner : null;
  call.thrown = null;
  ++depth;
  try {
    const result = values[wasm.invoke(entry, refer(self), box, slot?.id ?? 0n, refer(input), name)];
    if (call.thrown) throw call.thrown.error;
    return result;
  } finally {
    --depth;
    wasm._emscripten_stack_restore(stack);
    values.length = count;
    call.Engine = Engine;
    call.Building = Building;
    call.thrown = thrown;
  }
}

/** Returns a function that names a call's arguments. A last, plain object gives any of them by name. */
function binder(title, parameters) {
  const words = parameters.split(", ").filter(Boolean);
  const plain = words.map((word) => word.replace("{}", ""));
  const names = plain.filter((word) => word !== "*");
  const positional = words.includes("*") ? words.indexOf("*") : words.length;
  signatures.set(title, plain);
  return (given) => {
    let count = given.length;
    while (count > 0 && given[count - 1] === undefined) --count;
    const named = {};
    if (isRecord(given[count - 1]) && !words[count - 1]?.endsWith("{}")) {
      checkKeys(given[--count], names, title);
      Object.assign(named, given[count]);
    }
    if (count > positional) {
      throw new TypeError(`${title} takes at most ${positional} arguments before its options, not ${count}`);
    }
    for (let i = 0; i < count; ++i) {
      if (given[i] === undefined) continue;
      if (named[names[i]] !== undefined) throw new TypeError(`${title} was given ${names[i]} twice`);
      named[names[i]] = given[i];
    }
    return named;
  };
}

const constructors = {};

function defineClass(type, base) {
  classes[type] = class {
    constructor(...given) {
      if (!constructors[type]) throw new TypeError(`${type} has no constructor; earful.d.ts shows what returns one`);
      return constructors[type](...given);
    }
  };
  Object.defineProperty(classes[type], "name", { value: type });
  if (base) Object.setPrototypeOf(classes[type].prototype, classes[base].prototype);
}

function define(typeAddress, kindAddress, address, entry) {
  const [type, kind, signature] = [typeAddress, kindAddress, address].map(literal);
  if (kind === "class") return defineClass(type, signature);
  const [name, parameters] = signature.split(/[()]/);
  const title = name ? `${type}.${name}` : type;
  const own = (self) => {
    if (!isNative(self, type)) throw new TypeError(`${title} was called without its object`);
    return self;
  };
  const bind = parameters === undefined ? null : binder(title, parameters);
  const members = {
    get() {
      return invoke(entry, own(this), undefined, address);
    },
    set(value) {
      invoke(entry, own(this), value, address);
    },
    method(...given) {
      return invoke(entry, own(this), bind(given), address);
    },
    static: (...given) => invoke(entry, null, bind(given), address),
  };
  if (kind === "constructor") constructors[type] = members.static;
  else if (kind === "static") classes[type][name] = members.static;
  else if (kind === "method") classes[type].prototype[name] = members.method;
  else Object.defineProperty(classes[type].prototype, name, { [kind]: members[kind], configurable: true });
}

export const module = await compile("earful.wasm");
export const wasm = (await WebAssembly.instantiate(module, { js: { ...imports, define } })).exports;
start(wasm);
wasm._initialize();
wasm.bind();
