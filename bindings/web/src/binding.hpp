// The module's classes are declared here, in C++, and bridge.js builds them.
#pragma once

#include <memory>

#include "convert.hpp"
#include "relay.hpp"

namespace earful::web {

struct WebEngine {
    explicit WebEngine(const EngineConfig& config) : engine(config) {}

    Engine engine;
    std::unique_ptr<Relay> relay;  ///< Null unless a worklet mixes for it.
};

struct Call {
    Value self;
    Box* box;          ///< Its own or, for a handle, its owner's.
    std::uint64_t id;  ///< A handle's.
    Value arguments;   ///< By name. For a property it has that name, and is any new value.

    Value operator[](const char* name) const { return arguments[name]; }

    template <class T>
    [[nodiscard]] T& held() const noexcept {
        return static_cast<Boxed<T>*>(box)->value;
    }
    [[nodiscard]] Engine& engine() const noexcept { return held<WebEngine>().engine; }
    [[nodiscard]] Scene& scene() const noexcept { return engine().scene(); }
    [[nodiscard]] Relay* relay() const noexcept { return held<WebEngine>().relay.get(); }
    [[nodiscard]] Emitter emitter() const noexcept { return {id}; }
    [[nodiscard]] Bus bus() const noexcept { return {id}; }
};

/// A signature is written as in Python. JavaScript gives the keywords as a last, plain object, so a parameter that is
/// itself one is marked with {}.
class Class {
public:
    /// `base` is the class that it extends.
    explicit Class(const char* name, const char* base = "") : name_(name) { js::define(name, "class", base, nullptr); }

    void constructor(const char* signature, auto body) const { define("constructor", signature, body); }
    void function(const char* signature, auto body) const { define("static", signature, body); }
    void method(const char* signature, auto body) const { define("method", signature, body); }
    void property(const char* name, auto get) const { define("get", name, get); }
    /// `set` takes the call and the value.
    template <class Set>
    void property(const char* name, auto get, Set /*set*/) const {
        define("get", name, get);
        define("set", name, [](const Call& call) { Set{}(call, call.arguments); });
    }

    using Entry = Value (*)(const Call&);

private:
    template <class Body>
    void define(const char* kind, const char* signature, Body /*body*/) const {
        const Entry entry = [](const Call& call) -> Value {
            if constexpr (std::is_void_v<decltype(Body{}(call))>) {
                Body{}(call);
                return {};
            } else {
                return to_js(Body{}(call));
            }
        };
        js::define(name_, kind, signature, reinterpret_cast<const void*>(entry));
    }

    const char* name_;
};

/// Throws for a bad value or for re-entry, if one was refused since the count was `before`.
void throw_refusal(const Scene& scene, std::uint64_t before);
/// For any refusal. A property's setter has no result, so a full pool must throw too.
void throw_any_refusal(const Scene& scene, std::uint64_t before);

/// Makes a per-frame call.
template <class Body>
auto checked(const Call& call, const Body& body) {
    const std::uint64_t before = call.scene().stats().refused;
    const auto result = body(call.scene());
    if (!result) throw_refusal(call.scene(), before);
    return result;
}

/// Calls one of the scene's setters on the call's handle.
template <class Tag, class T>
void assign(const Call& call, bool (Scene::*setter)(Handle<Tag>, T) noexcept, const std::remove_cvref_t<T>& value) {
    const std::uint64_t before = call.scene().stats().refused;
    if (!(call.scene().*setter)({call.id}, value)) throw_any_refusal(call.scene(), before);
}

/// An Emitter or a Swarm.
Value emitter_to_js(const Scene& scene, Emitter emitter);
/// Throws unless it has been downloaded.
Hrtf builtin_head();
Effects read_effects(Value list);
std::shared_ptr<Effect> read_effect(Value value);
Value effects_to_js(const Effects& effects);

void bind_definitions();
void bind_heads();
void bind_engine();
void bind_effects();
void bind_rooms();
void bind_emitters();
void bind_occlusion();
void bind_scene();
void bind_sounds(const Class& scene);
void bind_buses(const Class& scene);

}  // namespace earful::web
