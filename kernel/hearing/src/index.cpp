#include "index.hpp"

#include <boost/geometry/algorithms/covered_by.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/geometries/segment.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <iterator>

namespace earful::hearing::detail {
namespace {

namespace geometry = boost::geometry;
using TreePoint = geometry::model::point<double, 2, geometry::cs::cartesian>;
using TreeBox = geometry::model::box<TreePoint>;

TreePoint to_tree(Point point) { return {point.x, point.y}; }
TreeBox to_tree(const Box& box) { return {to_tree(box.low), to_tree(box.high)}; }

}  // namespace

struct Index::Tree {
    struct Bounds {
        using result_type = TreeBox;  // NOLINT(readability-identifier-naming): Boost asks for this name
        TreeBox operator()(const Entry* entry) const { return to_tree(entry->shape->bounds); }
    };
    geometry::index::rtree<const Entry*, geometry::index::quadratic<16>, Bounds, std::equal_to<>> entries;
};

Index::Index() : tree_(std::make_unique<Tree>()) {}
Index::~Index() = default;

void Index::insert(const Entry& entry) { tree_->entries.insert(&entry); }
void Index::remove(const Entry& entry) { tree_->entries.remove(&entry); }

void Index::find(const Box& box, std::vector<const Entry*>& found) const {
    found.clear();
    tree_->entries.query(geometry::index::intersects(to_tree(box)), std::back_inserter(found));
}

void Index::find(const Segment& segment, std::vector<const Entry*>& found) const {
    found.clear();
    const geometry::model::segment<TreePoint> line(to_tree(segment.start), to_tree(segment.end));
    tree_->entries.query(geometry::index::intersects(line), std::back_inserter(found));
}

}  // namespace earful::hearing::detail
