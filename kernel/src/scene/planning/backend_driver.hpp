// Stands in for the mixer when the engine has a backend: it keeps the clock, writes the report and makes the calls.
#pragma once

#include "scene/emitters/endings.hpp"
#include "scene/planning/planner.hpp"

namespace earful::detail {

class BackendDriver {
public:
    BackendDriver(const SceneContext& context, Clock& clock, const EmitterPool& pool, const GroupTable& groups,
                  const VoiceTable& voices, Timelines& timelines, Streams& streams, Endings& endings,
                  const Planner& planner);

    /// Both take the plan that was last written.
    void pass_time(const Plan& plan, double dt) noexcept;
    void drive(const Plan& plan) noexcept;

    /// Of the last update.
    [[nodiscard]] std::span<const BackendFailure> failures() const noexcept {
        return {failures_.begin(), failures_.size()};
    }

private:
    /// A voice as the backend has it.
    struct BackendVoice {
        std::uint64_t serial = 0, id = 0;  // the id is 0 until it has been started
        Voice voice{};
        Extent extent;
        Cursor cursor = 0, step = 0;
        bool looping = false;
    };

    void put_off_one_shots(std::uint64_t last_clock) noexcept;
    void stop_dropped() noexcept;
    void start(BackendVoice& voice, Row row) noexcept;

    Backend& backend_;
    const std::uint32_t sample_rate_;
    const Clock& clock_;
    const EmitterPool& pool_;
    const GroupTable& groups_;
    const VoiceTable& voices_;
    Timelines& timelines_;
    Streams& streams_;
    Endings& endings_;
    const Planner& planner_;
    Report report_;
    List<BackendVoice> started_;
    List<BackendFailure> failures_;
    std::uint64_t last_id_ = 0;
    double spare_frames_ = 0;
};

}  // namespace earful::detail
