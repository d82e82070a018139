#pragma once

#include <memory_resource>
#include <optional>
#include <string_view>
#include <vector>

#include "earful/curve.hpp"
#include "simd/kernels.hpp"
#include "simd/scalar.hpp"

namespace earful::detail {

/// A Curve as the kernels read it, in the engine's memory. Its view survives a move.
class CurveTable {
public:
    explicit CurveTable(std::pmr::memory_resource* memory) : segments_(memory) {}

    /// Throws, naming the argument, unless every y is from `low` to `high`.
    void assign(std::string_view name, std::span<const Curve::Point> points, float low, float high);
    void assign(std::string_view name, const std::optional<Curve>& curve, float low, float high) {
        if (curve) assign(name, curve->points(), low, high);
    }
    /// Takes hertz, and keeps the octaves below limits::kOpenCutoffHz.
    void assign_cutoff(std::string_view name, std::span<const Curve::Point> points);
    void assign_cutoff(std::string_view name, const std::optional<Curve>& curve) {
        if (curve) assign_cutoff(name, curve->points());
    }

    explicit operator bool() const noexcept { return !segments_.empty(); }
    [[nodiscard]] CurveView view() const noexcept { return {segments_.data(), std::uint32_t(segments_.size())}; }
    [[nodiscard]] float at(float x, float if_empty) const noexcept {
        return *this ? scalar::evaluate(view(), x) : if_empty;
    }

private:
    void fit_slopes() noexcept;

    std::pmr::vector<Segment> segments_;
};

/// Negative above limits::kOpenCutoffHz.
float octaves_below_open(float cutoff_hz) noexcept;

/// The same, but 0 where the filter is open.
inline float muffling_of(float cutoff_hz) noexcept {
    return cutoff_hz < limits::kOpenCutoffHz ? octaves_below_open(cutoff_hz) : 0;
}

/// A custom curve goes into `table`, which must outlive the result.
RolloffParams rolloff_params(const Rolloff& rolloff, CurveTable& table);

}  // namespace earful::detail
