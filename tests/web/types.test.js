// The TypeScript declarations against the module that they describe.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { signatures } from "../../build/web/site/earful/bridge.js";
import * as earful from "../../build/web/site/earful/earful.js";

const ts = createRequire(import.meta.url)(`${process.env.EARFUL_WEB_TOOLS}/typescript/lib/node_modules/typescript`);
const [declarations, usage] = ["../../build/web/site/earful/earful.d.ts", "usage.ts"].map((path) => {
  return fileURLToPath(new URL(path, import.meta.url));
});
const program = ts.createProgram([declarations, usage], {
  strict: true,
  noEmit: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
  skipDefaultLibCheck: true,
  types: [],
});
const checker = program.getTypeChecker();
const namesOf = (symbols) => symbols.map((symbol) => symbol.name).sort();

/** Each declared value beside the real one, through the namespaces. */
function* pairs(module, real) {
  const resolve = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const exported = checker.getExportsOfModule(module).filter((symbol) => resolve(symbol).flags & ts.SymbolFlags.Value);
  assert.deepEqual(namesOf(exported), Object.keys(real).sort());
  for (const symbol of exported) {
    if (resolve(symbol).flags & ts.SymbolFlags.ValueModule) yield* pairs(resolve(symbol), real[symbol.name]);
    else yield [resolve(symbol), real[symbol.name]];
  }
}

const root = checker.getSymbolAtLocation(program.getSourceFile(declarations));
const classes = [...pairs(root, earful)].filter(([symbol]) => symbol.flags & ts.SymbolFlags.Class);
const ownMembers = (symbol) => [...symbol.members.values()].filter((member) => member.name !== "__constructor");
const staticMembers = (symbol) => [...symbol.exports.values()].filter((member) => member.name !== "prototype");

test("the declarations compile, accept a game and refuse its mistakes", () => {
  const messages = ts.getPreEmitDiagnostics(program).map(({ file, start, messageText }) => {
    const line = file.getLineAndCharacterOfPosition(start).line + 1;
    return `${file.fileName}:${line}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
  });
  assert.deepEqual(messages, []);
});

test("each class has the members that are declared, and those that can be set are not readonly", () => {
  assert.ok(classes.length > 20);
  for (const [symbol, real] of classes) {
    const { constructor, ...members } = Object.getOwnPropertyDescriptors(real.prototype);
    assert.deepEqual(namesOf(ownMembers(symbol)), Object.keys(members).sort(), symbol.name);
    assert.deepEqual(namesOf(staticMembers(symbol)), Object.keys(real).sort(), symbol.name);
    for (const member of ownMembers(symbol)) {
      const readonly = ts.getCombinedModifierFlags(member.declarations[0]) & ts.ModifierFlags.Readonly;
      const declared = member.flags & ts.SymbolFlags.Method ? "method" : readonly ? "readonly" : "settable";
      const { value, set } = members[member.name];
      assert.equal(declared, value ? "method" : set ? "settable" : "readonly", `${symbol.name}.${member.name}`);
    }
  }
});

test("each method takes the parameters and the options that are declared", () => {
  const declared = new Map();
  for (const [symbol] of classes) {
    declared.set(symbol.name, checker.getTypeOfSymbol(symbol).getConstructSignatures());
    for (const member of [...ownMembers(symbol), ...staticMembers(symbol)]) {
      declared.set(`${symbol.name}.${member.name}`, checker.getTypeOfSymbol(member).getCallSignatures());
    }
  }
  for (const [title, words] of signatures) {
    if (/^(Kemar|Relay|earful|rooms)\./.test(title)) continue;
    const names = new Set();
    for (const { parameters } of declared.get(title)) {
      parameters.forEach((parameter, index) => {
        if (parameter.name === "options") {
          const options = checker.getNonNullableType(checker.getTypeOfSymbol(parameter));
          for (const option of options.getProperties()) names.add(option.name);
        } else {
          assert.equal(parameter.name, words[index], title);
          names.add(parameter.name);
        }
      });
    }
    assert.deepEqual([...names].sort(), words.filter((word) => word !== "*").sort(), title);
  }
});

test("each record has the fields that are declared", () => {
  const engine = new earful.Engine();
  const { scene } = engine;
  const sound = scene.add_sound(new earful.Clip([1, 1], 48000), { loop: true });
  const house = new earful.rooms.Building();
  house.attach(scene);
  const records = {};
  scene.occlusion.batch_provider = ([query]) => (records.OcclusionQuery = query);
  scene.master_bus.metered = true;
  scene.play(sound).stop();
  const emitter = scene.play(sound, [1, 0, 0]);
  scene.update(0.01);
  Object.assign(records, {
    Listener: scene.listener(),
    Voice: scene.voices()[0],
    EmitterInfo: emitter.info(),
    Ending: scene.endings()[0],
    SwarmInfo: scene.play_swarm(sound).swarm_info(),
    Refusal: scene.last_refusal(),
    Stats: scene.stats(),
    BusMeters: scene.master_bus.read_meters(),
    Meters: engine.read_meters(),
    Arrival: house.arrival([0, 0, 0], [1, 0, 0]),
    AttachInfo: house.attach_info(scene),
  });
  const ours = program.getSourceFiles().filter((file) => file.fileName.includes("/site/earful/"));
  const interfaces = ours.flatMap((file) => file.statements.filter(ts.isInterfaceDeclaration));
  assert.equal(Object.keys(records).length, 12);
  for (const [name, record] of Object.entries(records)) {
    const { members } = interfaces.find((each) => each.name.text === name);
    assert.deepEqual(members.map((member) => member.name.text).sort(), Object.keys(record).sort(), name);
  }
});
