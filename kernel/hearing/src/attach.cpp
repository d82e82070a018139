// Answers a scene's occlusion queries. Paths are the same both ways, so one ripple from a listener serves every
// emitter.
#include <array>
#include <new>

#include "earful/hearing.hpp"
#include "earful/limits.hpp"
#include "earful/scene.hpp"
#include "field.hpp"

namespace earful::hearing {
namespace detail {
namespace {

Point on_ground(const Position& position) noexcept { return {position.x, position.z}; }

class Adapter {
public:
    Adapter(std::shared_ptr<const LevelState> level, Occlusion& occlusion, double radius)
        : level_(std::move(level)), occlusion_(occlusion), radius_(radius) {}

    void answer_all(std::span<const OcclusionQuery> queries) noexcept {
        for (Ear& ear : ears_) ear.in_use = false;
        try {
            while (!queries.empty()) {
                const auto is_other = [&](const OcclusionQuery& query) { return query.emitter != queries[0].emitter; };
                const auto rays = static_cast<std::size_t>(std::ranges::find_if(queries, is_other) - queries.begin());
                answer_emitter(queries.first(rays));
                queries = queries.subspan(rays);
            }
        } catch (const std::bad_alloc&) {
            return;  // the rest keep their last answers until they are asked about again
        }
    }

private:
    // A listener's ripple, kept until it moves or the level changes.
    struct Ear {
        Field field;
        std::optional<std::uint64_t> revision;
        bool in_use = false;
    };

    // The scene takes the level from the nearest listener's distance, so a farther one's answer must bring its own.
    void answer_emitter(std::span<const OcclusionQuery> rays) {
        const auto distance = [](const OcclusionQuery& ray) {
            return std::hypot(ray.source.x - ray.listener.x, ray.source.y - ray.listener.y,
                              ray.source.z - ray.listener.z);
        };
        const double nearest = distance(*std::ranges::min_element(rays, {}, distance));
        for (const OcclusionQuery& ray : rays) {
            OcclusionAnswer found = answer(ray);
            if (const double own = distance(ray); own > nearest) {
                SoundPath& path = found.path ? *found.path : found.path.emplace(SoundPath{ray.source, 0});
                path.length = std::max(path.length, static_cast<float>(own));
            }
            occlusion_.answer(ray, found);
        }
    }

    OcclusionAnswer answer(const OcclusionQuery& query) {
        const Point listener = on_ground(query.listener);
        const Point source = on_ground(query.source);
        if (in_plain_view({listener, source})) return {};

        const auto with_height = [&](double on_the_ground) {
            return static_cast<float>(std::hypot(on_the_ground, query.source.y - query.listener.y));
        };
        std::optional<Way> way;
        if (length(source - listener) <= radius_) way = ripple_from(listener).way_to(source);
        // At its straight distance, a sound with no way round could be louder than one with a long way.
        if (!way) return {.blocked = 1, .path = SoundPath{query.source, with_height(radius_)}};

        const auto blocked = static_cast<float>(way->loss);
        const Relay* corner = way->last;
        if (corner->before == nullptr) return {.blocked = blocked};
        while (corner->before->before != nullptr) corner = corner->before;
        // Beyond the corner, at the path's length, so that the sound does not jump as it comes into view.
        const Point apparent = listener + unit(corner->bend - corner->before->bend) * way->length;
        return {.blocked = blocked,
                .path = SoundPath{{apparent.x, query.source.y, apparent.y}, with_height(way->length)}};
    }

    // Needs no ripple, and holds at any distance.
    bool in_plain_view(const Segment& sight) {
        level_->index.find(sight, found_);
        on_the_line_.gather(found_, Box::of(sight.start, sight.end).grown(kMargin));
        const std::optional<Point> start = on_the_line_.free_spot(sight.start);
        const std::optional<Point> end = on_the_line_.free_spot(sight.end);
        return start && end && on_the_line_.in_view({*start, *end}) && on_the_line_.door_loss({*start, *end}) == 0;
    }

    const Field& ripple_from(Point listener) {
        auto ear =
            std::ranges::find_if(ears_, [&](const Ear& kept) {  // NOLINT(readability-qualified-auto): an iterator
                return kept.revision == level_->revision && kept.field.origin() == listener;
            });
        if (ear == ears_.end()) {
            ear = std::ranges::find(ears_.begin(), ears_.end() - 1, false, &Ear::in_use);
            ear->revision.reset();
            ear->field.spread(*level_, listener, radius_, Mode::path);
            ear->revision = level_->revision;
        }
        ear->in_use = true;
        return ear->field;
    }

    std::shared_ptr<const LevelState> level_;
    Occlusion& occlusion_;
    double radius_;
    std::array<Ear, earful::limits::kListeners> ears_;
    std::vector<const Entry*> found_;
    Obstacles on_the_line_;
};

}  // namespace
}  // namespace detail

Occlusion::BatchProvider Level::batch_provider(Scene& scene, double radius) const {
    detail::check_radius(radius);
    return [adapter = std::make_shared<detail::Adapter>(state_, scene.occlusion(), radius)](
               std::span<const OcclusionQuery> queries) { adapter->answer_all(queries); };
}

void Level::attach(Scene& scene, double radius) const {
    scene.occlusion().set_batch_provider(batch_provider(scene, radius));
}

}  // namespace earful::hearing
