#include <limits>

#include "handles.hpp"

namespace earful::python {

namespace {

// The providers below own no Python object. The engine does, where the garbage collector can see it.

Occlusion::Provider ray_provider(PyEngine& engine) {
    return [&engine](const Position& source, const Position& listener) {
        float blocked = std::numeric_limits<float>::quiet_NaN();  // which the scene ignores
        if (engine.callback_error) return blocked;
        guarded(engine, [&] {
            const py::object answer = call(engine.provider, py::make_tuple(from_point(source), from_point(listener)));
            py::detail::make_caster<float> number;
            if (!number.load(answer, true)) {
                throw py::type_error(py::str("an occlusion provider must return a number from 0 to 1, not {:.80}")
                                         .format(py::repr(answer)));
            }
            blocked = number;
        });
        return blocked;
    };
}

Occlusion::BatchProvider batch_of_rays_provider(PyEngine& engine) {
    return [&engine](std::span<const OcclusionQuery> queries) {
        if (engine.callback_error) return;
        guarded(engine, [&] {
            const EngineRef owner(engine);
            const py::object record = record_type("OcclusionQuery");
            py::list rays;
            for (const OcclusionQuery& query : queries) {
                rays.append(call(record, py::make_tuple(PyEmitter(owner, query.emitter), from_point(query.source),
                                                        from_point(query.listener), query.ticket)));
            }
            call(engine.batch_provider, py::make_tuple(rays));
        });
    };
}

// The old ones go last, when all is in order, because dropping them may run any Python code.
void keep_providers(PyEngine& engine, py::object provider, py::object batch_provider) {
    std::swap(engine.provider, provider);
    std::swap(engine.batch_provider, batch_provider);
}

bool is_function(const py::object& provider, const char* name) {
    if (provider.is_none()) return false;
    if (PyCallable_Check(provider.ptr()) == 0) throw py::type_error(std::string(name) + " must be callable or None");
    return true;
}

bool answer_query(const PyOcclusion& self, const py::object& query, float blocked, const py::object& path) {
    if (!py::isinstance(query, record_type("OcclusionQuery"))) throw py::type_error("query must be an OcclusionQuery");
    const OcclusionQuery ray{.emitter = to_handle<Emitter>(query.attr("emitter"), self, "query.emitter"),
                             .source = to_position(query.attr("source"), "query.source"),
                             .listener = to_position(query.attr("listener"), "query.listener"),
                             .ticket = query.attr("ticket").cast<std::uint32_t>()};
    const OcclusionAnswer answer{blocked, to_sound_path(path)};
    return checked(self, [&](Scene& scene) { return scene.occlusion().answer(ray, answer); });
}

}  // namespace

void set_batch_provider(PyEngine& engine, Occlusion::BatchProvider provider, py::object keeper) {
    const LockedScene scene(engine);
    scene->occlusion().set_batch_provider(std::move(provider));
    keep_providers(engine, py::none(), std::move(keeper));
}

void bind_occlusion(py::module_& module) {
    auto type = public_class<PyOcclusion>(module, "Occlusion", py::is_final(), collected<PyOcclusion>(),
                                          R"(Asks the game what stands between each source and the listener.

Providers run inside `Scene.update`. They may read the scene and call `answer`; any other change raises RuntimeError.
What a provider raises comes out of `update`, once that has finished.

>>> scene = earful.Engine().scene
>>> scene.occlusion.provider = lambda source, listener: 1.0 if source[0] > 5 else 0.0)");
    type.def_property(
        "provider", [](const PyOcclusion& self) { return self.owner().provider; },
        [](const PyOcclusion& self, const py::object& provider) {
            const LockedScene scene = self.scene();
            scene->occlusion().set_provider(is_function(provider, "provider") ? ray_provider(self.owner()) : nullptr);
            keep_providers(self.owner(), provider, py::none());
        },
        "provider(source, listener) returns 0 (clear) to 1 (blocked). It replaces either kind; None turns asking off.");
    type.def_property(
        "batch_provider", [](const PyOcclusion& self) { return self.owner().batch_provider; },
        [](const PyOcclusion& self, const py::object& provider) {
            const bool asks = is_function(provider, "batch_provider");
            set_batch_provider(self.owner(), asks ? batch_of_rays_provider(self.owner()) : nullptr, provider);
        },
        "batch_provider(queries) is given a list of OcclusionQuery to `answer`, now or later. It replaces either "
        "kind.");
    type.def_property(
        "budget", [](const PyOcclusion& self) { return self.scene()->occlusion().budget(); },
        [](const PyOcclusion& self, std::int64_t budget) {
            self.scene()->occlusion().set_budget(to_uint32(budget, "budget"));
        },
        "Emitters asked about in one update; 8 at first.");
    type.def_property(
        "seek_seconds", [](const PyOcclusion& self) { return self.scene()->occlusion().seek_seconds(); },
        [](const PyOcclusion& self, double seconds) { self.scene()->occlusion().set_seek_seconds(seconds); },
        "How long `blocked` takes from 0 to 1; 0.25 at first.");
    type.def_property_readonly(
        "queries", [](const PyOcclusion& self) { return self.scene()->occlusion().queries(); },
        "Rays asked about since the engine was made.");
    type.def("answer", &answer_query, "query"_a, "blocked"_a, "path"_a = py::none(),
             "Answers a batch provider's query. False if the emitter has ended or the answer is not finite.");
    type.def(
        "reset",
        [](const PyOcclusion& self) {
            checked(self, [](Scene& scene) {
                scene.occlusion().reset();
                return false;  // it does not say whether it was refused, so look
            });
        },
        "Makes every emitter clear at once, to be asked about afresh: for a cut or a teleport.");
    type.def("__repr__", [](const py::object& self) {
        return py::str("<Occlusion: budget {0.budget}, seek_seconds {0.seek_seconds:g}, {0.queries} queries>")
            .format(self);
    });
}

}  // namespace earful::python
