#include "assets/speaker_map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/checks.hpp"

namespace earful {
namespace detail {
namespace {

enum Role : std::uint8_t { kLeft, kRight, kCentre, kLfe, kBackLeft, kBackRight, kSideLeft, kSideRight, kBackCentre };
using Roles = std::array<Role, kChannels>;

/// WAV order, by channel count - 1.
constexpr std::array<Roles, kChannels> kRoles{{
    {kCentre},
    {kLeft, kRight},
    {kLeft, kRight, kCentre},
    {kLeft, kRight, kBackLeft, kBackRight},
    {kLeft, kRight, kCentre, kBackLeft, kBackRight},
    {kLeft, kRight, kCentre, kLfe, kBackLeft, kBackRight},
    {kLeft, kRight, kCentre, kLfe, kBackCentre, kSideLeft, kSideRight},
    {kLeft, kRight, kCentre, kLfe, kBackLeft, kBackRight, kSideLeft, kSideRight},
}};

constexpr float kHalfPower = std::numbers::sqrt2_v<float> / 2;
constexpr float kRadians = std::numbers::pi_v<float> / 180;

/// In degrees, by channel.
std::array<float, kChannels> angles(std::uint32_t channels) {
    if (channels == 4) return {-45, 45, -135, 135};
    if (channels == 6) return {-30, 30, 0, 0, -110, 110};
    return {-30, 30, 0, 0, -150, 150, -90, 90};
}

/// To the speaker of that role if there is one, and otherwise folded toward the front, as in ITU-R BS.775.
// NOLINTNEXTLINE(misc-no-recursion): each call is a step nearer the front, so it is at most four deep.
void route(const SpeakerMap& speakers, Role role, float gain, std::array<float, kChannels>& gains) {
    for (std::uint32_t speaker = 0; speaker < speakers.channels; ++speaker) {
        if (kRoles[speakers.channels - 1][speakers.ring.channel[speaker]] != role) continue;
        gains[speaker] += gain;
        return;
    }
    if (role == kLeft || role == kRight) {
        route(speakers, kCentre, gain / 2, gains);
    } else if (role == kCentre || role == kBackCentre) {
        route(speakers, role == kCentre ? kLeft : kBackLeft, gain * kHalfPower, gains);
        route(speakers, role == kCentre ? kRight : kBackRight, gain * kHalfPower, gains);
    } else if (role == kSideLeft || role == kSideRight) {
        route(speakers, role == kSideLeft ? kBackLeft : kBackRight, gain, gains);
    } else if (role != kLfe) {
        route(speakers, role == kBackLeft ? kLeft : kRight, gain * kHalfPower, gains);
    }
}

}  // namespace

SpeakerMap::SpeakerMap(Layout layout) : channels(channel_count(layout)) {
    if (channels == 0) reject("layout", "must be mono, stereo, quad, 5.1 or 7.1");
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
        if (channel == lfe_channel(channels)) continue;
        ring.angle[ring.count] = angles(channels)[channel] * kRadians;
        ring.channel[ring.count++] = channel;
    }
    if (ring.count < channels) ring.channel[ring.count] = lfe_channel(channels);

    for (std::uint32_t speaker = 0; speaker < ring.count; ++speaker) {
        ring.before[speaker] = ring.after[speaker] = 360 * kRadians;
        for (std::uint32_t other = 0; other < ring.count; ++other) {
            if (other == speaker) continue;
            const float turn = ring.angle[other] - ring.angle[speaker];
            ring.after[speaker] = std::min(ring.after[speaker], turn > 0 ? turn : turn + 360 * kRadians);
            ring.before[speaker] = std::min(ring.before[speaker], turn < 0 ? -turn : 360 * kRadians - turn);
        }
    }

    for (std::uint32_t count = 1; count <= kChannels; ++count) {
        for (std::uint32_t channel = 0; channel < count; ++channel) {
            route(*this, kRoles[count - 1][channel], 1, routing[count - 1][channel]);
        }
    }
}

}  // namespace detail

std::uint32_t channel_count(Layout layout) noexcept {
    constexpr std::array<std::uint32_t, 5> kCounts{1, 2, 4, 6, 8};
    return std::size_t(layout) < kCounts.size() ? kCounts[std::size_t(layout)] : 0;
}

std::string_view name(Layout layout) noexcept {
    constexpr std::array<std::string_view, 5> kNames{"mono", "stereo", "quad", "5.1", "7.1"};
    return std::size_t(layout) < kNames.size() ? kNames[std::size_t(layout)] : "unknown";
}

void pan_gains(std::span<const float> azimuths, std::span<float> gains, const PanOptions& options) {
    using namespace detail;
    const SpeakerMap speakers(options.layout);
    const Kernels& kernels = kernels_for(options.isa);
    require_within("spread", options.spread, 0, 1);
    if (gains.size() != azimuths.size() * speakers.channels)
        reject("gains", "needs a value for each azimuth and channel");
    for (const float azimuth : azimuths) {
        if (!std::isfinite(azimuth)) reject("azimuth", "must be finite", azimuth);
    }

    using Lanes = std::array<float, kLanes>;
    Lanes x{}, z{}, zero{}, one{}, half{}, focus{}, pan{};
    std::array<Lanes, kChannels> out{};
    one.fill(1);
    half.fill(0.5f);
    focus.fill(1 - options.spread);
    const ListenerPose listener{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
    PanArgs args{x.data(), zero.data(), z.data(),  half.data(),    focus.data(), one.data(), nullptr,
                 {},       pan.data(),  &listener, &speakers.ring, true,         true};
    for (std::uint32_t speaker = 0; speaker < kChannels; ++speaker) args.gains[speaker] = out[speaker].data();

    for (std::size_t first = 0; first < azimuths.size(); first += kLanes) {
        const std::size_t count = std::min<std::size_t>(kLanes, azimuths.size() - first);
        for (std::size_t i = 0; i < count; ++i) {
            const double angle = std::fmod(double(azimuths[first + i]), 360) * std::numbers::pi / 180;
            x[i] = float(std::sin(angle));
            z[i] = float(-std::cos(angle));
        }
        kernels.pan(args, count);
        for (std::uint32_t speaker = 0; speaker < speakers.channels; ++speaker) {
            for (std::size_t i = 0; i < count; ++i)
                gains[(first + i) * speakers.channels + speakers.ring.channel[speaker]] = out[speaker][i];
        }
    }
}

}  // namespace earful
