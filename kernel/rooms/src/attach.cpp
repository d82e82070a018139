// A building as a scene's Propagation.
#include "earful/limits.hpp"
#include "earful/scene.hpp"
#include "reverb_pool.hpp"
#include "words.hpp"

namespace earful::rooms {
namespace detail {
namespace {

class Attachment final : public Propagation {
public:
    Attachment(const Scene& scene, std::shared_ptr<const Model> model, std::uint32_t ways)
        : scene_(scene), model_(std::move(model)), tracer_(ways) {
        earshots_.reserve(earful::limits::kListeners);
        for (std::uint32_t i = 0; i < earful::limits::kListeners; ++i) earshots_.emplace_back(ways);
    }

    [[nodiscard]] const Model* model() const noexcept { return model_.get(); }
    [[nodiscard]] ReverbPool& reverbs() noexcept { return reverbs_; }

    [[nodiscard]] double horizon() const noexcept {
        double least = kInfinity;
        for (std::size_t i = 0; i < count_; ++i) least = std::min(least, earshots_[i].search().horizon());
        return least;
    }

    void begin(std::span<const Position> listeners) noexcept override {
        count_ = listeners.size();
        std::ranges::transform(listeners, listeners_.begin(), Point::of);
        search();
    }

    Way estimate(const Query& query, std::uint32_t& hint) noexcept override {
        const Search& ways = search_for(query, hint);
        if (hint == ways.ways()[0].cell) return {};
        const Trace found =
            detail::estimate(ways, Point::of(query.source), hint, {query.rolloff, query.context}, ways.horizon());
        return {static_cast<float>(found.transmission), static_cast<float>(found.length)};
    }

    Way trace(const Query& query, std::uint32_t& hint) noexcept override {
        const Search& ways = search_for(query, hint);
        if (hint == ways.ways()[0].cell) return {};
        const Point source = Point::of(query.source);
        const Trace found = tracer_.trace(ways, source, hint, {query.rolloff, query.context}, ways.horizon());
        Way way{static_cast<float>(found.transmission), static_cast<float>(found.length)};
        if (found.octaves > kNoMuffling)
            way.cutoff_hz = earful::limits::kOpenCutoffHz * static_cast<float>(std::exp2(-found.octaves));
        const auto [x, y, z] = found.heading;
        if (found.way != kNone)
            way.direction = Vector{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
        return way;
    }

    std::span<const Outlet> finish(std::span<Source> voices, double dt) noexcept override {
        if (revision_ != model_->revision) search();
        reverbs_.drop_removed(scene_);
        return reverbs_.update(*model_, std::span(earshots_).first(count_), tracer_, voices, dt);
    }

    void detach(Scene& scene) override { reverbs_.remove_all(scene); }

private:
    void search() noexcept {
        revision_ = model_->revision;
        for (std::size_t i = 0; i < count_; ++i) earshots_[i].update(*model_, listeners_[i]);
    }

    /// Also makes the hint the source's cell.
    const Search& search_for(const Query& query, std::uint32_t& hint) noexcept {
        if (revision_ != model_->revision) search();  // a provider has changed the building in mid-update
        hint = model_->cell_at(Point::of(query.source), hint);
        return earshots_[query.listener].search();
    }

    const Scene& scene_;  // which owns this
    std::shared_ptr<const Model> model_;
    std::uint64_t revision_ = 0;
    std::array<Point, earful::limits::kListeners> listeners_{};
    std::size_t count_ = 0;
    std::vector<Earshot> earshots_;
    Tracer tracer_;
    ReverbPool reverbs_;
};

Attachment* attachment_of(const Scene& scene, const Model* model) noexcept {
    auto* const attachment = dynamic_cast<Attachment*>(scene.propagation().get());
    return attachment != nullptr && attachment->model() == model ? attachment : nullptr;
}

}  // namespace
}  // namespace detail

void Building::attach(Scene& scene, const AttachDef& def) const {
    detail::require_range("reverbs", def.reverbs, 0, limits::kReverbs);
    detail::require_range("ways", def.ways, 16, limits::kWays);
    if (def.bus && !scene.info(def.bus)) throw std::invalid_argument("bus: not a bus of this scene");
    const auto attachment = std::make_shared<detail::Attachment>(scene, model_, def.ways);
    try {
        for (std::uint32_t i = 0; i < def.reverbs; ++i)
            detail::about([] { return std::string("reverbs"); }, [&] { attachment->reverbs().add(scene, def.bus); });
        scene.set_propagation(attachment, def.bus);
    } catch (...) {
        attachment->detach(scene);
        throw;
    }
}

bool Building::detach(Scene& scene) const {
    if (detail::attachment_of(scene, model_.get()) == nullptr) return false;
    scene.set_propagation(nullptr);
    return true;
}

std::optional<AttachInfo> Building::attach_info(const Scene& scene) const {
    detail::Attachment* const attachment = detail::attachment_of(scene, model_.get());
    if (attachment == nullptr) return std::nullopt;
    attachment->reverbs().drop_removed(scene);
    return AttachInfo{attachment->reverbs().leases(), attachment->horizon()};
}

}  // namespace earful::rooms
