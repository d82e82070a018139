// The one producer of a file stream's ring. It decodes with no lock on the stream, so that a stream can be destroyed,
// or given another file, while a reader is stuck.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "../home_process.hpp"
#include "sound_file.hpp"

namespace earful::detail {

/// All of its calls are safe from any thread but the audio thread.
class Feeder {
public:
    static constexpr std::size_t kChunkFrames = 4'096;

    /// With no reading, it reads whatever file the stream is lent to.
    Feeder(FileStream& stream, std::shared_ptr<Reading> reading)
        : pooled_(!reading), stream_(&stream), reading_(std::move(reading)) {}
    /// A feeder may be about to take hold of a StreamedFile that its stream has just been taken from.
    static void wait_for_borrowers();

    struct Need {
        std::shared_ptr<Reading> reading{};  ///< Null if there is nothing to do.
        bool urgent = false;                 ///< The ring has nothing yet of what was asked for.
    };

    /// Takes what the scene has asked for, and looks for room for `least_frames`. It never waits for a reader.
    Need look(std::size_t least_frames = kChunkFrames);
    /// Decodes one chunk into the ring. Returns whether there is room for another.
    bool serve(Reading& reading);
    /// After it, the stream is not touched.
    void close();

    [[nodiscard]] bool closed() const;
    [[nodiscard]] bool inherited() const noexcept { return !home_.is_current(); }

private:
    /// Returns the reading that it had, if that has changed.
    std::shared_ptr<Reading> follow_source();
    [[nodiscard]] std::size_t room() const noexcept;

    const HomeProcess home_;
    const bool pooled_;
    mutable std::mutex mutex_;
    FileStream* stream_;
    std::shared_ptr<Reading> reading_;
    std::optional<std::uint64_t> seek_;  // taken from the stream, and not yet given to the reading
    std::uint64_t seeks_ = 0;
    std::uint64_t written_since_seek_ = 0;
    bool playing_ = false;
};

}  // namespace earful::detail
