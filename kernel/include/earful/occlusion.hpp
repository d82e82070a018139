// The scene asks the game what stands between a source and a listener, a few emitters each update.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "earful/handles.hpp"
#include "earful/space.hpp"

namespace earful {

namespace detail {
struct SceneState;
}

/// One ray. With several listeners an emitter has one for each, and the clearest answer counts: between
/// paths, the loudest, whose listener alone then gives the pan.
struct OcclusionQuery {
    Emitter emitter{};
    Position source{};
    Position listener{};
    std::uint32_t ticket = 0;  ///< Ties together the answers to one asking.
};

/// For games that find a way round the walls.
struct SoundPath {
    Position apparent_position{};  ///< Where the sound seems to come from; it sets the pan.
    float length = 0;              ///< Replaces the distance in the rolloff, where it is the longer.
};

struct OcclusionAnswer {
    float blocked = 0;  ///< 0 (clear) to 1; values beyond are clamped, and non-finite ones ignored and counted.
    std::optional<SoundPath> path{};
};

/// Game thread only. Providers are called inside Scene::update and must not throw. They may read the scene and call
/// `answer`; any other change from there is refused.
class Occlusion {
public:
    /// Returns how blocked one ray is.
    using Provider = std::function<float(const Position& source, const Position& listener)>;
    /// Is given rays, in up to four calls an update, and passes copies of them to `answer`, at once or frames later.
    using BatchProvider = std::function<void(std::span<const OcclusionQuery> queries)>;

    // Set-up: these may allocate, and throw std::invalid_argument, or std::logic_error from inside a provider.

    /// Each replaces the provider of either kind. Null turns asking off, and what was answered returns to clear.
    void set_provider(Provider provider);
    void set_batch_provider(BatchProvider provider);
    /// Emitters asked about in one update; 8 at first. None is asked twice. New and newly promoted ones go first,
    /// separate places before near neighbours, but leave a quarter of the budget to the others, unless it is 1.
    void set_budget(std::uint32_t budget);
    /// How long `blocked` takes from 0 to 1; 0.25 at first.
    void set_seek_seconds(double seconds);

    /// False if the emitter has ended or the answer is not finite.
    bool answer(const OcclusionQuery& query, const OcclusionAnswer& answer) noexcept;
    /// Makes every emitter clear at once, and a newcomer to be asked about afresh: for a cut or a teleport.
    void reset() noexcept;

    [[nodiscard]] std::uint32_t budget() const noexcept;
    [[nodiscard]] double seek_seconds() const noexcept;
    /// Rays asked about since the engine was made.
    [[nodiscard]] std::uint64_t queries() const noexcept;

    Occlusion(const Occlusion&) = delete;
    Occlusion& operator=(const Occlusion&) = delete;

private:
    friend class Scene;
    explicit Occlusion(detail::SceneState& state) noexcept : state_(state) {}
    detail::SceneState& state_;
};

}  // namespace earful
