#include "waiting.hpp"

namespace earful::hearing::detail {

void Waiting::reset(const Box& range, std::size_t expected) {
    centre_ = (range.low + range.high) * 0.5;
    width_ = static_cast<float>(length(range.high - range.low));
    slack_ = static_cast<float>(width_ * kFloatSlack + 2 * kRounding);
    count_ = 0;
    lanes_.clear();
    slots_.clear();
    found_.clear();
    lanes_.reserve(expected / kLanes + 1);
    slots_.reserve(expected);
    found_.reserve(expected);
}

void Waiting::add(const Corner& corner, double cost) {
    const std::size_t lane = count_ % kLanes;
    Lanes& lanes = lane == 0 ? lanes_.emplace_back() : lanes_.back();
    const auto put = [&](Column first, Point p) {
        lanes.columns[first][lane] = static_cast<float>(p.x);
        lanes.columns[first + 1][lane] = static_cast<float>(p.y);
    };
    put(kX, corner.bend - centre_);
    put(kPreviousX, corner.to_previous);
    put(kNextX, corner.to_next);
    lanes.corner[lane] = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back(static_cast<std::uint32_t>(count_++));
    found_.emplace_back();
    set_cost(lanes.corner[lane], cost);
}

void Waiting::set_cost(std::uint32_t corner, double cost) noexcept {
    // A way that winds may cost many times the range's width, so its rounding needs a slack of its own.
    lanes_[slots_[corner] / kLanes].columns[kCost][slots_[corner] % kLanes] =
        static_cast<float>(cost * (1 + kFloatSlack)) + slack_;
}

void Waiting::remove(std::uint32_t corner) noexcept {
    const std::size_t slot = slots_[corner];
    const std::size_t last = --count_;
    Lanes& to = lanes_[slot / kLanes];
    const Lanes& from = lanes_[last / kLanes];
    for (std::size_t column = 0; column < kColumns; ++column)
        to.columns[column][slot % kLanes] = from.columns[column][last % kLanes];
    to.corner[slot % kLanes] = from.corner[last % kLanes];
    slots_[to.corner[slot % kLanes]] = static_cast<std::uint32_t>(slot);
}

std::span<const std::uint32_t> Waiting::worth_trying(Point apex, const Wedge& wedge, double cost) noexcept {
    const auto x = static_cast<float>(apex.x - centre_.x);
    const auto y = static_cast<float>(apex.y - centre_.y);
    const auto first_x = static_cast<float>(wedge.first.x);
    const auto first_y = static_cast<float>(wedge.first.y);
    const auto last_x = static_cast<float>(wedge.last.x);
    const auto last_y = static_cast<float>(wedge.last.y);
    const auto spent = static_cast<float>(cost);
    const float slack = slack_;
    const float square_slack = slack * width_;

    const auto promising = [&](std::size_t group, std::size_t i) {
        const auto& c = lanes_[group].columns;
        const float dx = c[kX][i] - x;
        const float dy = c[kY][i] - y;
        const float left = c[kCost][i] - spent;
        const float previous = dx * c[kPreviousY][i] - dy * c[kPreviousX][i];
        const float next = dx * c[kNextY][i] - dy * c[kNextX][i];
        return mask(first_x * dy - first_y * dx >= -slack) & mask(dx * last_y - dy * last_x >= -slack) &
               mask(previous * next >= -square_slack) & mask(dx * dx + dy * dy <= left * left);
    };
    std::size_t found = 0;
    for_each_passing(count_, promising, [&](std::size_t slot) {
        found_[found++] = lanes_[slot / kLanes].corner[slot % kLanes];
        return true;
    });
    return {found_.data(), found};
}

}  // namespace earful::hearing::detail
