#include "binding.hpp"

#include <algorithm>
#include <new>

namespace earful::web {

std::string read_text(Value value) {
    std::string text;
    text.resize(js::read_text(value.ref, value.name, nullptr, 0));
    js::read_text(value.ref, value.name, text.data(), text.size());
    return text;
}

std::size_t read_choice(Value value, std::span<const char* const> names) {
    const std::string text = read_text(value);
    const auto found = std::ranges::find(names, text);
    if (found != names.end()) return std::size_t(found - names.begin());
    std::string message = std::string(value.name) + " must be one of";
    for (const char* name : names) message.append(" \"").append(name).append("\",");
    throw std::invalid_argument(message + " not \"" + text + '"');
}

std::vector<Send> read_sends(Value value) {
    std::vector<Send> sends;
    if (value.none()) return sends;
    const Value pairs = value.entries();
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const Value pair = pairs.at(i);
        sends.push_back(
            {as<Bus>(pair.at(0).named("a key of the Map of sends")), as<float>(pair.at(1).named("a send's gain"))});
    }
    return sends;
}

Value record(std::initializer_list<Field> fields) {
    const Ref made = js::make_record();
    for (const Field& field : fields) js::put(made, field.key, field.value);
    return {made};
}

Value map_of(std::span<const Send> sends) {
    const Ref map = js::make_map();
    for (const Send& send : sends) js::insert(map, to_js(send.bus).ref, to_js(send.gain).ref);
    return {map};
}

void throw_refusal(const Scene& scene, std::uint64_t before) {
    const Refusal::Kind kind = scene.last_refusal().kind;
    if (kind == Refusal::Kind::bad_value || kind == Refusal::Kind::reentry) throw_any_refusal(scene, before);
}

void throw_any_refusal(const Scene& scene, std::uint64_t before) {
    if (scene.stats().refused == before) return;
    const Refusal refusal = scene.last_refusal();
    if (refusal.kind == Refusal::Kind::bad_value || refusal.kind == Refusal::Kind::removed) {
        throw std::invalid_argument(refusal.message);
    }
    throw std::runtime_error(refusal.message);
}

EARFUL_EXPORT(bind) void bind_module() {
    bind_definitions();
    bind_heads();
    bind_effects();
    bind_engine();
    bind_scene();
    bind_emitters();
    bind_occlusion();
    bind_rooms();
}

EARFUL_EXPORT(invoke)
Ref invoke(Class::Entry entry, Ref self, Box* box, std::uint64_t id, Ref arguments, const char* name) {
    try {
        return entry({{self}, box, id, {arguments, name}}).ref;
    } catch (const WrongType& error) {
        js::fail("TypeError", error.what());
    } catch (const std::invalid_argument& error) {
        js::fail("RangeError", error.what());
    } catch (const std::out_of_range& error) {
        js::fail("RangeError", error.what());
    } catch (const std::bad_alloc&) {
        js::fail("RangeError", "out of memory: the module has 2 GB for all its engines and clips");
    } catch (const std::exception& error) {
        js::fail("Error", error.what());
    }
    return kUndefined;
}

/// Emscripten asks for it. The bridge looks at the memory's size instead.
extern "C" void emscripten_notify_memory_growth(std::size_t /*memory*/) {}

EARFUL_EXPORT(release) void release(const Box* box) { delete box; }

}  // namespace earful::web
