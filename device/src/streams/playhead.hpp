// The order in which a stream plays a file's frames: on from a seek, round the loop, and out to the end.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "../files/decoder.hpp"

namespace earful::detail {

class Playhead {
public:
    /// Borrows the decoder. No region is the whole file.
    Playhead(Decoder& decoder, std::optional<LoopRegion> region);

    /// Past the loop's end, it wraps as if it had played there.
    void seek(std::uint64_t frame, bool looping);
    /// Returns the number of frames. 0 is the end, or else the decoder's fault.
    std::size_t read(std::span<float> interleaved, bool looping);

private:
    static constexpr std::uint64_t kFileEnd = std::numeric_limits<std::uint64_t>::max();

    [[nodiscard]] std::uint64_t loop_end() const noexcept;
    std::size_t read_up_to(std::uint64_t end, std::span<float> interleaved);
    void keep_short_loop();

    Decoder& decoder_;
    LoopRegion loop_;
    std::uint64_t position_ = 0;
    std::vector<float> short_loop_;  // all of the loop, or empty
};

}  // namespace earful::detail
