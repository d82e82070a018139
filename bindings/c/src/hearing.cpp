#include "listing.hpp"

#if EARFUL_HAS_HEARING
#include "earful/hearing.hpp"
#endif

using namespace earful;
using namespace earful::c;

void earful_door_def_init(earful_door_def* def, size_t size) { write_struct(def, size, {0, {}, {}, 0.5, false}); }
void earful_level_attach_def_init(earful_level_attach_def* def, size_t size) { write_struct(def, size, {}); }

#if EARFUL_HAS_HEARING

static_assert(EARFUL_RIPPLE_CONNECTED == static_cast<int>(hearing::Mode::connected));
static_assert(hearing::DoorDef{}.loss == 0.5);

struct earful_level {
    hearing::Level level;
};

struct earful_ripple {
    hearing::Ripple ripple;
};

struct earful_level_provider {
    Occlusion::BatchProvider answer;
};

namespace {

hearing::Point point_of(earful_point point) noexcept { return {point.x, point.y}; }
earful_point point_to_c(hearing::Point point) noexcept { return {point.x, point.y}; }

auto& level_of(auto* level) { return required(level, "level")->level; }

hearing::AttachDef level_attach_def_of(const earful_level_attach_def* def) {
    const auto whole = read(def, earful_level_attach_def_init);
    return {whole.radius, whole.through_walls, whole.bend_loss};
}

}  // namespace

earful_status earful_level_create(earful_level** level) {
    return guarded([&] {
        auto& made = result(level, "level");
        made = new earful_level;
    });
}

void earful_level_destroy(earful_level* level) { delete level; }

earful_status earful_level_add_wall(earful_level* level, const earful_point* polygon, size_t count, earful_wall* wall) {
    return guarded([&] {
        auto& made = result(wall, "wall");
        made.id =
            level_of(level).add_wall({reinterpret_cast<const hearing::Point*>(required(polygon, "polygon")), count}).id;
    });
}

earful_status earful_level_add_rectangle(earful_level* level, earful_point corner, earful_point opposite,
                                         earful_wall* wall) {
    return guarded([&] {
        auto& made = result(wall, "wall");
        made.id = level_of(level).add_rectangle(point_of(corner), point_of(opposite)).id;
    });
}

earful_status earful_level_add_door(earful_level* level, const earful_door_def* def, earful_door* door) {
    return guarded([&] {
        auto& made = result(door, "door");
        const auto whole = read(def, earful_door_def_init);
        made.id = level_of(level).add_door({point_of(whole.start), point_of(whole.end), whole.loss, whole.open}).id;
    });
}

earful_status earful_level_remove_wall(earful_level* level, earful_wall wall) {
    return guarded([&] { return level_of(level).remove_wall({wall.id}) ? EARFUL_OK : EARFUL_STALE; });
}

earful_status earful_level_remove_door(earful_level* level, earful_door door) {
    return guarded([&] { return level_of(level).remove_door({door.id}) ? EARFUL_OK : EARFUL_STALE; });
}

earful_status earful_level_set_open(earful_level* level, earful_door door, bool open) {
    if (level == nullptr) return EARFUL_BAD_VALUE;
    return level->level.set_open({door.id}, open) ? EARFUL_OK : EARFUL_STALE;
}

earful_status earful_level_walls(const earful_level* level, earful_wall* walls, size_t capacity, size_t* count) {
    return guarded([&] { copy_list(level_of(level).walls(), walls, capacity, count); });
}

earful_status earful_level_doors(const earful_level* level, earful_door* doors, size_t capacity, size_t* count) {
    return guarded([&] { copy_list(level_of(level).doors(), doors, capacity, count); });
}

earful_status earful_level_polygon(const earful_level* level, earful_wall wall, earful_point* points, size_t capacity,
                                   size_t* count) {
    return guarded([&] { copy_list(level_of(level).polygon({wall.id}), points, capacity, count); });
}

earful_status earful_level_door(const earful_level* level, earful_door door, earful_door_def* def) {
    return guarded([&] {
        const hearing::DoorDef found = level_of(level).door({door.id});
        fill_or_throw(def, {0, point_to_c(found.start), point_to_c(found.end), found.loss, found.open});
    });
}

earful_status earful_ripple_create(const earful_level* level, earful_point origin, double radius, int32_t mode,
                                   earful_ripple** ripple) {
    return guarded([&] {
        auto& made = result(ripple, "ripple");
        made = new earful_ripple{
            level_of(level).ripple(point_of(origin), radius, enum_of(mode, hearing::Mode::connected, "mode"))};
    });
}

void earful_ripple_destroy(earful_ripple* ripple) { delete ripple; }

bool earful_ripple_hears(const earful_ripple* ripple, earful_point point) {
    return ripple != nullptr && ripple->ripple.hears(point_of(point));
}

earful_status earful_ripple_ask(const earful_ripple* ripple, earful_point point, earful_ripple_arrival* arrival) {
    if (ripple == nullptr) return EARFUL_BAD_VALUE;
    const auto [heard, length, loudness, apparent] = ripple->ripple.arrival(point_of(point));
    return fill(arrival, {0, heard, length, loudness, point_to_c(apparent)}) ? EARFUL_OK : EARFUL_BAD_VALUE;
}

earful_status earful_ripple_route(const earful_ripple* ripple, earful_point point, earful_point* points,
                                  size_t capacity, size_t* count) {
    return guarded(
        [&] { copy_list(required(ripple, "ripple")->ripple.route(point_of(point)), points, capacity, count); });
}

earful_status earful_ripple_outlines(const earful_ripple* ripple, earful_points_fn on_ring, void* user) {
    return guarded([&] {
        required(on_ring, "on_ring");
        for (const hearing::Polygon& ring : required(ripple, "ripple")->ripple.outlines())
            on_ring(user, reinterpret_cast<const earful_point*>(ring.data()), ring.size());
    });
}

earful_status earful_ripple_triangles(const earful_ripple* ripple, earful_points_fn on_corners, void* user) {
    static_assert(sizeof(hearing::Triangle) == 3 * sizeof(earful_point));
    return guarded([&] {
        required(on_corners, "on_corners");
        const std::vector<hearing::Triangle> triangles = required(ripple, "ripple")->ripple.triangles();
        on_corners(user, reinterpret_cast<const earful_point*>(triangles.data()), 3 * triangles.size());
    });
}

earful_status earful_level_attach(const earful_level* level, earful_engine* engine,
                                  const earful_level_attach_def* def) {
    return guarded(
        [&] { level_of(level).attach(required(engine, "engine")->engine.scene(), level_attach_def_of(def)); });
}

earful_status earful_level_attach_stats(const earful_level* level, earful_level_stats* stats) {
    if (level == nullptr) return EARFUL_BAD_VALUE;
    const hearing::AttachStats found = level->level.attach_stats();
    return fill(stats, {0, found.deferred, found.over_limit}) ? EARFUL_OK : EARFUL_BAD_VALUE;
}

earful_status earful_level_provider_create(const earful_level* level, earful_engine* engine,
                                           const earful_level_attach_def* def, earful_level_provider** provider) {
    return guarded([&] {
        auto& made = result(provider, "provider");
        made = new earful_level_provider{
            level_of(level).batch_provider(required(engine, "engine")->engine.scene(), level_attach_def_of(def))};
    });
}

void earful_level_provider_destroy(earful_level_provider* provider) { delete provider; }

void earful_level_provider_answer(earful_level_provider* provider, const earful_occlusion_query* queries,
                                  size_t count) {
    if (provider != nullptr) provider->answer(span_of(queries, count));
}

#else

// Every build has every symbol, so that one set of bindings serves them all.
namespace {

template <class T = int>
earful_status no_hearing(T* made = nullptr) noexcept {
    if (made != nullptr) *made = {};
    return fail(EARFUL_NOT_BUILT, "earful was built with EARFUL_HEARING off");
}

}  // namespace

earful_status earful_level_create(earful_level** level) { return no_hearing(level); }
void earful_level_destroy(earful_level*) {}
earful_status earful_level_add_wall(earful_level*, const earful_point*, size_t, earful_wall* wall) {
    return no_hearing(wall);
}
earful_status earful_level_add_rectangle(earful_level*, earful_point, earful_point, earful_wall* wall) {
    return no_hearing(wall);
}
earful_status earful_level_add_door(earful_level*, const earful_door_def*, earful_door* door) {
    return no_hearing(door);
}
earful_status earful_level_remove_wall(earful_level*, earful_wall) { return no_hearing(); }
earful_status earful_level_remove_door(earful_level*, earful_door) { return no_hearing(); }
earful_status earful_level_set_open(earful_level*, earful_door, bool) { return no_hearing(); }
earful_status earful_level_walls(const earful_level*, earful_wall*, size_t, size_t*) { return no_hearing(); }
earful_status earful_level_doors(const earful_level*, earful_door*, size_t, size_t*) { return no_hearing(); }
earful_status earful_level_polygon(const earful_level*, earful_wall, earful_point*, size_t, size_t*) {
    return no_hearing();
}
earful_status earful_level_door(const earful_level*, earful_door, earful_door_def*) { return no_hearing(); }
earful_status earful_ripple_create(const earful_level*, earful_point, double, int32_t, earful_ripple** ripple) {
    return no_hearing(ripple);
}
void earful_ripple_destroy(earful_ripple*) {}
bool earful_ripple_hears(const earful_ripple*, earful_point) { return false; }
earful_status earful_ripple_ask(const earful_ripple*, earful_point, earful_ripple_arrival*) { return no_hearing(); }
earful_status earful_ripple_route(const earful_ripple*, earful_point, earful_point*, size_t, size_t*) {
    return no_hearing();
}
earful_status earful_ripple_outlines(const earful_ripple*, earful_points_fn, void*) { return no_hearing(); }
earful_status earful_ripple_triangles(const earful_ripple*, earful_points_fn, void*) { return no_hearing(); }
earful_status earful_level_attach(const earful_level*, earful_engine*, const earful_level_attach_def*) {
    return no_hearing();
}
earful_status earful_level_attach_stats(const earful_level*, earful_level_stats*) { return no_hearing(); }
earful_status earful_level_provider_create(const earful_level*, earful_engine*, const earful_level_attach_def*,
                                           earful_level_provider** provider) {
    return no_hearing(provider);
}
void earful_level_provider_destroy(earful_level_provider*) {}
void earful_level_provider_answer(earful_level_provider*, const earful_occlusion_query*, size_t) {}

#endif
