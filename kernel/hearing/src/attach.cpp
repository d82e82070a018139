// Answers a scene's occlusion queries.
#include <new>
#include <numbers>
#include <stdexcept>

#include "earful/hearing.hpp"
#include "earful/scene.hpp"
#include "pathfinder.hpp"

namespace earful::hearing {
namespace detail {
namespace {

constexpr double kRimFade = 0.2;      // the share of the radius over which a way fades into having none
constexpr double kBlockedGain = 0.3;  // ways are weighed by a sound's default curves, since a query has no others
constexpr double kRivalry = 2;        // the way round and the way through share the answer within this ratio of gains

Point on_ground(const Position& position) noexcept { return {position.x, position.z}; }

/// What a listener hears, on the ground.
struct Heard {
    double blocked;
    double length;
    Point heading;

    [[nodiscard]] double muffled_gain() const noexcept { return 1 - (1 - kBlockedGain) * blocked; }
    [[nodiscard]] double gain() const noexcept { return muffled_gain() / std::max(length, kSkin); }
};

/// Evenly in decibels and in angle.
Heard between(const Heard& a, const Heard& b, double share) noexcept {
    const auto geometric = [&](double from, double to) { return std::pow(from, 1 - share) * std::pow(to, share); };
    const double angle = std::atan2(cross(a.heading, b.heading), dot(a.heading, b.heading));
    return {(1 - geometric(a.muffled_gain(), b.muffled_gain())) / (1 - kBlockedGain), geometric(a.length, b.length),
            turned(a.heading, angle * share)};
}

class Adapter {
public:
    Adapter(std::shared_ptr<const LevelState> level, Scene& scene, const AttachDef& def)
        : pathfinder_(std::move(level), def.radius), scene_(scene), def_(def) {}

    void answer_all(std::span<const OcclusionQuery> queries) noexcept {
        if (queries.empty()) return;
        if (ticket_ != queries[0].ticket) pathfinder_.begin_update();
        ticket_ = queries[0].ticket;
        // A different emitter goes first each time, so that the same ones are not always left when the work runs out.
        turn_ = turn_ * 1'664'525 + 1'013'904'223;
        std::size_t first = (turn_ >> 16) % queries.size();
        while (first > 0 && queries[first - 1].emitter == queries[first].emitter) --first;
        try {
            answer_each(queries.subspan(first));
            answer_each(queries.first(first));
        } catch (const std::bad_alloc&) {
            return;  // the rest keep their last answers until they are asked about again
        }
    }

private:
    void answer_each(std::span<const OcclusionQuery> queries) {
        while (!queries.empty()) {
            const auto is_other = [&](const OcclusionQuery& query) { return query.emitter != queries[0].emitter; };
            const auto rays = static_cast<std::size_t>(std::ranges::find_if(queries, is_other) - queries.begin());
            answer_emitter(queries.first(rays));
            queries = queries.subspan(rays);
        }
    }

    // The scene takes the level from the nearest listener's distance, so a farther one's answer must bring its own.
    void answer_emitter(std::span<const OcclusionQuery> rays) {
        const auto distance = [](const OcclusionQuery& ray) {
            return std::hypot(ray.source.x - ray.listener.x, ray.source.y - ray.listener.y,
                              ray.source.z - ray.listener.z);
        };
        const double nearest = distance(*std::ranges::min_element(rays, {}, distance));
        for (std::size_t ear = 0; ear < rays.size(); ++ear) {
            const OcclusionQuery& ray = rays[ear];
            OcclusionAnswer found = answer(ray, ear);
            if (const double own = distance(ray); own > nearest) {
                SoundPath& path = found.path ? *found.path : found.path.emplace(SoundPath{ray.source, 0});
                path.length = std::max(path.length, static_cast<float>(own));
            }
            scene_.occlusion().answer(ray, found);
        }
    }

    OcclusionAnswer answer(const OcclusionQuery& query, std::size_t ear) {
        const Point listener = on_ground(query.listener);
        const Point source = on_ground(query.source);
        if (pathfinder_.in_plain_view({listener, source})) return {};

        const auto [known, route] = pathfinder_.find(ear, listener, source);
        if (!known) {  // it keeps its last answer, unless that was that it is in view
            const std::optional<EmitterSettings> last = scene_.settings(query.emitter);
            if (last && (last->blocked > 0 || last->path)) return {last->blocked, last->path};
        }
        const auto with_height = [&](double on_the_ground) {
            return static_cast<float>(std::hypot(on_the_ground, query.source.y - query.listener.y));
        };
        // At its straight distance, a sound with no way round could be louder than one with a long way.
        const double straight = length(source - listener);
        const Heard no_way{1, def_.through_walls ? straight : def_.radius,
                           straight > 0 ? unit(source - listener) : Point{}};
        if (!route && def_.through_walls) return {.blocked = 1};
        if (!route) return {.blocked = 1, .path = SoundPath{query.source, with_height(no_way.length)}};

        const double blocked = std::min(route->loss + def_.bend_loss * route->turning / (std::numbers::pi / 2), 1.0);
        Heard heard{blocked, route->length, route->heading.value_or(no_way.heading)};
        double share = 1 - (1 - route->length / def_.radius - route->loss) / kRimFade;
        if (def_.through_walls) share = std::max(share, std::log(no_way.gain() / heard.gain()) / std::log(kRivalry));
        if (share > 0) {
            heard = between(heard, no_way, std::min(share, 1.0));
        } else if (!route->heading) {
            return {.blocked = static_cast<float>(blocked)};
        }
        // Beyond the corner, at the path's length, so that the sound does not jump as it comes into view.
        const Point apparent = listener + heard.heading * heard.length;
        return {.blocked = static_cast<float>(heard.blocked),
                .path = SoundPath{{apparent.x, query.source.y, apparent.y}, with_height(heard.length)}};
    }

    Pathfinder pathfinder_;
    Scene& scene_;
    AttachDef def_;
    std::optional<std::uint32_t> ticket_;  // the same for all of one update's queries
    std::uint32_t turn_ = 0;
};

}  // namespace
}  // namespace detail

Occlusion::BatchProvider Level::batch_provider(Scene& scene, const AttachDef& def) const {
    detail::check_radius(def.radius);
    if (!(def.bend_loss >= 0 && def.bend_loss <= 1)) throw std::invalid_argument("bend_loss must be from 0 to 1");
    return [adapter = std::make_shared<detail::Adapter>(state_, scene, def)](std::span<const OcclusionQuery> queries) {
        adapter->answer_all(queries);
    };
}

Occlusion::BatchProvider Level::batch_provider(Scene& scene, double radius) const {
    return batch_provider(scene, AttachDef{.radius = radius});
}

void Level::attach(Scene& scene, const AttachDef& def) const {
    scene.occlusion().set_batch_provider(batch_provider(scene, def));
}

void Level::attach(Scene& scene, double radius) const { attach(scene, AttachDef{.radius = radius}); }

AttachStats Level::attach_stats() const noexcept { return {state_->deferred, state_->over_limit}; }

}  // namespace earful::hearing
