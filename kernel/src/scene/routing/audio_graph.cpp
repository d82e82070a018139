#include "scene/routing/audio_graph.hpp"

#include <algorithm>
#include <string>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

/// Longer than the longest glide and an effect's fade, each rounded up to whole blocks.
constexpr double kLeavingSeconds = 0.06;
constexpr std::uint32_t kLeavingBlocks = 2;

template <class Visit>
void for_each_tenure(GraphLayout& layout, const Visit& visit) {
    for (GraphLayout::Node& node : layout.nodes) visit(node.tenure);
    for (GraphLayout::Insert& insert : layout.inserts) visit(insert.tenure);
    for (GraphLayout::Link& link : layout.links) visit(link.tenure);
}

bool runs(const GraphLayout::Insert& insert, const Effect* effect) {
    return insert.effect->runner.effect().get() == effect;
}

}  // namespace

AudioGraph::AudioGraph(const EngineConfig& config, const Format& format, const Clock& clock, const Buses& buses,
                       EmitterSends& emitter_sends)
    : clock_(clock),
      buses_(buses),
      emitter_sends_(emitter_sends),
      format_{config.sample_rate, config.layout, config.block_frames, kernels_for(config.isa).isa, config.memory},
      max_tracks_(format.max_tracks()),
      has_backend_(config.backend != nullptr),
      retired_(config.memory) {}

AudioGraph::Edit::Edit(AudioGraph& graph, const char* what) : graph_(graph) {
    if (graph.has_backend_) {
        reject(what,
               "an engine with a Backend mixes no audio, so its buses have no effects, sends, meters, places or stems");
    }
    graph.free_retired();
    draft_ = graph.make<GraphLayout>(graph.format_.memory);
    if (graph.layout_) draft_->copy_parts(*graph.layout_);
}

GraphLayout::Node& AudioGraph::Edit::node_for(std::uint32_t bus) {
    if (GraphLayout::Node* const node = draft_->find(bus)) return *node;
    const EffectFormat& format = graph_.format_;
    draft_->nodes.push_back({.bus = bus,
                             .state = graph_.make<BusNode>(format.memory, format.channels(), format.block_frames),
                             .tenure = {.first_plan = graph_.clock_.plan()}});
    return draft_->nodes.back();
}

/// An effect that the engine still has keeps its runner, and so its tail.
GraphLayout::Insert AudioGraph::Edit::insert_for(BusNode* node, const std::shared_ptr<Effect>& effect) {
    if (!effect) reject("effects", "one is null");
    const std::string name(effect->name());
    GraphLayout::Insert insert{node, nullptr, nullptr, {.first_plan = graph_.clock_.plan()}};
    for (const GraphLayout::Insert& old : draft_->inserts) {
        if (!runs(old, effect.get())) continue;
        if (!old.tenure.leaving()) {
            reject("effects", "this " + name + " is already in use on " +
                                  graph_.buses_.quoted_name(draft_->find(old.node)->bus) + "; make one for each bus");
        }
        insert.effect = old.effect;
        insert.tenure.first_plan = old.tenure.first_plan;
    }
    for (const Retired& retired : graph_.retired_) {
        for (const GraphLayout::Insert& old : retired.layout->inserts) {
            if (runs(old, effect.get())) insert.effect = old.effect;
        }
    }
    if (effect->sidechain()) {
        const std::uint32_t bus = graph_.buses_.find(effect->sidechain());
        if (bus == kNone) reject("sidechain", "the " + name + "'s is not a bus of this scene");
        insert.sidechain = node_for(bus).state.get();
    }
    if (!insert.effect) insert.effect = graph_.make<InsertedEffect>(effect, graph_.format_);
    return insert;
}

void AudioGraph::Edit::set_effects(std::uint32_t bus, std::span<const std::shared_ptr<Effect>> effects) {
    if (effects.size() > limits::kBusEffects) {
        reject("effects", "a bus takes at most " + std::to_string(limits::kBusEffects) + ", not " +
                              std::to_string(effects.size()));
    }
    BusNode* const node = node_for(bus).state.get();
    auto& inserts = draft_->inserts;
    for (GraphLayout::Insert& insert : inserts) {
        if (insert.node == node) insert.tenure.leave(graph_.clock_.plan());
    }
    // One that stays keeps its place among those that are leaving, unless the order has changed.
    std::size_t place = 0;
    for (const std::shared_ptr<Effect>& effect : effects) {
        const GraphLayout::Insert insert = insert_for(node, effect);
        const auto old = std::ranges::find(inserts, insert.effect, &GraphLayout::Insert::effect);
        if (old != inserts.end()) {
            const auto was_at = std::size_t(old - inserts.begin());
            place = was_at < place ? place - 1 : old->node == node ? was_at : place;
            inserts.erase(old);
        }
        inserts.insert(inserts.begin() + std::ptrdiff_t(place++), insert);
    }
}

void AudioGraph::Edit::reserve_buffer(std::uint32_t bus) { node_for(bus).reserved = true; }

void AudioGraph::Edit::set_metered(std::uint32_t bus, bool metered) {
    GraphLayout::Node& node = node_for(bus);
    if (!metered) node.meter.reset();
    if (metered && !node.meter) node.meter = graph_.make<BusMeter>(graph_.format_);
}

void AudioGraph::Edit::add_send(std::uint32_t bus, std::uint32_t target, std::optional<float> gain) {
    BusNode* const from = node_for(bus).state.get();
    BusNode* const to = node_for(target).state.get();
    if (GraphLayout::Link* const link = draft_->find(from, to, true)) {
        if (gain || link->tenure.leaving()) link->set_gain(gain);
        link->tenure.stay();
    } else {
        draft_->links.push_back({from, to, true, 0, graph_.make<Glide>(), {.first_plan = graph_.clock_.plan()}});
        draft_->links.back().set_gain(gain);
    }
    const auto count = std::ranges::count_if(draft_->links, [&](const GraphLayout::Link& link) {
        return link.from == from && link.is_send && !link.tenure.leaving();
    });
    if (std::size_t(count) > limits::kBusSends) {
        reject("sends", "a bus has at most " + std::to_string(limits::kBusSends) + ", and " +
                            graph_.buses_.quoted_name(bus) + " has them all");
    }
}

void AudioGraph::Edit::remove_send(std::uint32_t bus, std::uint32_t target) {
    for (GraphLayout::Link& link : draft_->links) {
        if (link.is_send && link.from_bus == bus && link.to_bus == target) link.tenure.leave(graph_.clock_.plan());
    }
}

void AudioGraph::Edit::remove_bus(std::uint32_t bus) {
    const Buses& buses = graph_.buses_;
    const auto removed = [&](const BusNode* state) {
        const std::uint32_t own = state != nullptr ? draft_->find(state)->bus : kNone;
        return own != kNone && buses.contains(bus, own);
    };
    for (GraphLayout::Insert& insert : draft_->inserts) {
        if (removed(insert.node) && !insert.tenure.leaving()) {
            insert.tenure.leave(graph_.clock_.plan());
            insert.with_its_bus = true;
        }
        if (insert.tenure.leaving() || !removed(insert.sidechain)) continue;
        reject("bus", buses.quoted_name(draft_->find(insert.sidechain)->bus) + " is the side chain of an effect on " +
                          buses.quoted_name(draft_->find(insert.node)->bus) + "; take that effect off first");
    }
    for (GraphLayout::Link& link : draft_->links) {
        if (removed(link.from) || removed(link.to)) link.tenure.leave(graph_.clock_.plan());
    }
    for (GraphLayout::Node& node : draft_->nodes) {
        if (!removed(node.state.get())) continue;
        node.bus = kNone;
        node.meter.reset();
    }
}

void AudioGraph::Edit::prepare() {
    draft_->compile(graph_.buses_, graph_.clock_.plan(), graph_.clock_.now());
    if (draft_->nodes.empty()) draft_.reset();
    if (draft_ && !graph_.storage_) graph_.storage_ = graph_.make<Storage>(graph_.format_.memory, graph_.max_tracks_);
    if (draft_) graph_.emitter_sends_.reserve();
    auto& retired = graph_.retired_;
    if (retired.size() == retired.capacity()) retired.reserve(2 * retired.size() + 1);
}

void AudioGraph::Edit::commit() noexcept {
    if (graph_.in_a_plan(graph_.layout_.get())) graph_.retired_.push_back({graph_.layout_, graph_.clock_.plan()});
    graph_.layout_ = std::move(draft_);
    graph_.any_leaving_ = false;
    if (!graph_.layout_) return;
    for_each_tenure(*graph_.layout_, [&](const Tenure& tenure) { graph_.any_leaving_ |= tenure.leaving(); });
}

void AudioGraph::reserve_buffers(std::span<const std::uint32_t> buses, const char* what,
                                 const std::function<void()>& along) {
    if (std::ranges::all_of(buses, [&](std::uint32_t bus) { return node_of(bus) != nullptr; })) {
        along();
        for (const std::uint32_t bus : buses) node_of(bus)->reserved = true;
        return;
    }
    Edit edit(*this, what);
    for (const std::uint32_t bus : buses) edit.reserve_buffer(bus);
    edit.prepare();
    along();
    edit.commit();
}

/// The mixer has moved on from them, or they were only in plans that have been overwritten, as in a stall.
void AudioGraph::free_retired() noexcept {
    std::erase_if(retired_, [&](const Retired& old) {
        return old.plan <= clock_.report().settled_plan || !in_a_plan(old.layout.get());
    });
}

bool AudioGraph::in_a_plan(const GraphLayout* layout) const noexcept {
    return layout != nullptr && std::ranges::find(planned_, layout) != planned_.end();
}

void AudioGraph::release() {
    free_retired();
    if (!any_leaving_) return;
    time_departures();
    bool any_over = false;
    for_each_tenure(*layout_, [&](const Tenure& tenure) { any_over |= tenure.over(clock_.now()); });
    if (any_over) Edit(*this, "").apply();
}

void AudioGraph::time_departures() noexcept {
    if (!any_leaving_) return;
    const std::uint64_t silent_from = clock_.now() + std::uint64_t(kLeavingSeconds * format_.sample_rate) +
                                      std::uint64_t{kLeavingBlocks} * format_.block_frames;
    for_each_tenure(*layout_, [&](Tenure& tenure) {
        if (tenure.leaving() && tenure.left_in_plan <= clock_.report().settled_plan)
            tenure.silent_from = std::min(tenure.silent_from, silent_from);
    });
}

bool AudioGraph::begin_plan(Plan& plan, std::uint32_t plan_slot) noexcept {
    time_departures();
    planned_[plan_slot] = layout_.get();
    plan.graph = layout_ ? layout_->planned(plan_slot) : PlannedGraph{};
    if (!layout_) return false;
    plan.graph.memory = &storage_->mixer;
    plan.graph.routes = routes(plan_slot);
    return true;
}

GraphLayout::Link* AudioGraph::send(std::uint32_t bus, std::uint32_t target) const noexcept {
    const GraphLayout::Node* const node = node_of(bus);
    if (node == nullptr) return nullptr;
    for (GraphLayout::Link& link : layout_->links_of(*node)) {
        if (link.is_send && link.to_bus == target && !link.tenure.leaving()) return &link;
    }
    return nullptr;
}

const GraphLayout::Insert* AudioGraph::insert_of(const Effect& effect) const noexcept {
    if (!layout_) return nullptr;
    for (const GraphLayout::Insert& insert : layout_->inserts) {
        if (runs(insert, &effect) && !insert.tenure.leaving()) return &insert;
    }
    return nullptr;
}

}  // namespace earful::detail
