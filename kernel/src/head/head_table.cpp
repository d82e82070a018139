#include "head/head_table.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "head/ear_filters.hpp"

namespace earful::detail {
namespace {

constexpr int kHeadSteps = 24;  // to a right angle: nodes are 2.5 to 5 degrees apart
constexpr int kHeadSide = 2 * kHeadSteps + 1;
constexpr std::size_t kHeadNodes = std::size_t{kHeadSide} * kHeadSide;

/// A node is `across` and `along` steps from the pole, in the octant of `signs`. The lower half folds outward.
std::size_t node_index(int across, int along, const Vector& signs) {
    const int column = signs.y < 0 ? kHeadSteps - along : across;
    const int row = signs.y < 0 ? kHeadSteps - across : along;
    const int index =
        (kHeadSteps + (signs.z < 0 ? -row : row)) * kHeadSide + kHeadSteps + (signs.x < 0 ? -column : column);
    return std::size_t(index);
}

Vector node_direction(std::size_t index) {
    const int column = int(index % kHeadSide) - kHeadSteps;
    const int row = int(index / kHeadSide) - kHeadSteps;
    const int height = kHeadSteps - std::abs(column) - std::abs(row);
    if (height >= 0) return unit_vector(column, height, row);
    return unit_vector(std::copysign(kHeadSteps - std::abs(row), column), height,
                       std::copysign(kHeadSteps - std::abs(column), row));
}

/// Woodworth's lag round a sphere, but for its size. Only what a head differs from it by is interpolated, so the lag
/// moves evenly between measurements, and stays true where there are none.
double sphere_lag(const Vector& direction) { return std::asin(direction.x) + direction.x; }

struct Neighbour {
    std::size_t index;
    float weight;
};

/// Shepard's weights, by inverse distance, which fall to 0 at the seventh nearest measurement. Far from any, as under
/// most heads, the reach grows with the distance, so that the whole rim of the gap blends toward its middle.
class Neighbours {
public:
    Neighbours(std::pmr::memory_resource* memory, std::span<const Vector> directions)
        : directions_(directions), squares_(directions.size(), memory), found_(memory) {}

    std::span<const Neighbour> of(const Vector& wanted) {
        constexpr float kOpposite = 4.1f;  // more than any squared chord
        constexpr float kSame = 1e-5f;
        std::array<float, 7> least{};
        least.fill(kOpposite);
        for (std::size_t i = 0; i < squares_.size(); ++i) squares_[i] = squared_chord(directions_[i], wanted);
        for (float square : squares_) {
            if (square >= least.back()) continue;
            for (float& kept : least) {
                if (square < kept) std::swap(square, kept);
            }
        }
        const float reach = std::max(std::sqrt(least.back()), 1.6f * std::sqrt(least.front())) + 2 * kSame;

        found_.clear();
        float total = 0;
        for (std::size_t i = 0; i < squares_.size(); ++i) {
            if (squares_[i] >= reach * reach) continue;
            const float distance = std::max(std::sqrt(squares_[i]), kSame);
            found_.push_back({i, (reach - distance) / distance});
            total += found_.back().weight;
        }
        for (Neighbour& neighbour : found_) neighbour.weight /= total;
        return found_;
    }

private:
    std::span<const Vector> directions_;
    std::pmr::vector<float> squares_;
    std::pmr::vector<Neighbour> found_;
};

/// Only the far ear is delayed, so the near one needs no interpolation. The corner between the two is rounded over
/// `knee` frames of lag: a sudden change of the delay's speed would add 7 dB to a circling tone's sidebands.
float far_ear_delay(float lag, float knee) {
    if (std::abs(lag) >= knee) return std::max(lag, 0.0f);
    return (lag + knee) * (lag + knee) / (4 * knee);
}

}  // namespace

HeadTable::HeadTable(std::pmr::memory_resource* memory, const Hrtf& hrtf, std::uint32_t sample_rate)
    : taps(kEarTapsAtATime * ((sample_rate + 47'999) / 48'000)),
      longest_delay(float(sample_rate) / 1'000),
      filters_(memory, kHeadNodes * 2 * taps),
      lags_(memory, kHeadNodes) {
    const Measurements& head = Measurements::of(hrtf);
    const std::size_t count = head.directions.size();
    const std::size_t width = std::size_t{2} * taps;
    std::pmr::vector<float> filters(count * width, memory);
    std::pmr::vector<double> lags(count, memory);
    EarFilters designer(memory, head, sample_rate, taps);
    double moment = 0;
    double squares = 1e-9;
    for (std::size_t i = 0; i < count; ++i) {
        lags[i] = designer.design(i, std::span(filters).subspan(i * width, width)) * sample_rate;
        moment += lags[i] * sphere_lag(head.directions[i]);
        squares += sphere_lag(head.directions[i]) * sphere_lag(head.directions[i]);
    }
    const double size = moment / squares;
    for (std::size_t i = 0; i < count; ++i) lags[i] -= size * sphere_lag(head.directions[i]);

    Neighbours neighbours(memory, head.directions);
    for (std::size_t node = 0; node < kHeadNodes; ++node) {
        const Vector direction = node_direction(node);
        float* const blended = filters_.data() + node * width;
        double lag = size * sphere_lag(direction);
        for (const Neighbour neighbour : neighbours.of(direction)) {
            const float* const filter = filters.data() + neighbour.index * width;
            for (std::size_t tap = 0; tap < width; ++tap) blended[tap] += neighbour.weight * filter[tap];
            lag += neighbour.weight * lags[neighbour.index];
        }
        lags_[node] = std::clamp(float(lag), -longest_delay, longest_delay);
    }
}

HeadTable::Point HeadTable::at(const Vector& direction) const noexcept {
    const auto [x, y, z] = direction;
    const float focus = std::min(std::sqrt(x * x + y * y + z * z), 1.0f);
    // A hair under the full scale keeps a point on the horizon inside the last triangle.
    const float scale = (kHeadSteps - 1e-4f) / (std::abs(x) + std::abs(y) + std::abs(z) + 1e-20f);
    const int across = int(std::abs(x) * scale);
    const int along = int(std::abs(z) * scale);
    const float u = std::abs(x) * scale - float(across);
    const float v = std::abs(z) * scale - float(along);
    const int outer = u + v > 1 ? 1 : 0;  // which of the cell's two triangles
    const std::array nodes{node_index(across + outer, along + outer, direction),
                           node_index(across + 1, along, direction), node_index(across, along + 1, direction)};
    const std::array weights{std::abs(1 - u - v), std::min(u, 1 - v), std::min(v, 1 - u)};

    Point point{};
    float lag = 0;
    for (std::size_t corner = 0; corner < nodes.size(); ++corner) {
        point.filter.corners[corner] = filters_.data() + nodes[corner] * 2 * taps;
        point.filter.weights[corner] = focus * weights[corner];
        lag += focus * weights[corner] * lags_[nodes[corner]];
    }
    point.filter.direct = (1 - focus) * kCentreGain;
    const float knee = float(taps) / 8;  // 83 microseconds at 48 kHz. Its quarter, the delay ahead, is whole frames
    point.delays[0] = far_ear_delay(-lag, knee);
    point.delays[1] = far_ear_delay(lag, knee);
    return point;
}

}  // namespace earful::detail
