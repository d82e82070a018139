#include "earful/backend.hpp"

#include "base/checks.hpp"
#include "base/column.hpp"

namespace earful {

using namespace detail;

SilentBackend::SilentBackend(std::size_t capacity, std::pmr::memory_resource* memory)
    : capacity_(capacity), calls_(or_default(memory)) {
    require_within("capacity", double(capacity), 0, 1U << 26);
    calls_.resize(capacity);  // touches the pages now
    calls_.clear();
}

void SilentBackend::clear() noexcept {
    calls_.clear();
    dropped_ = 0;
}

void SilentBackend::record(const Call& call) noexcept {
    if (calls_.size() < capacity_) {
        calls_.push_back(call);
    } else {
        ++dropped_;
    }
}

int SilentBackend::start(std::uint64_t id, const Voice& voice, const VoiceStart& start) noexcept {
    record({Call::Kind::start, id, voice, start.offset_frames, start.loop});
    return 0;
}

void SilentBackend::update(std::uint64_t id, const Voice& voice) noexcept { record({Call::Kind::update, id, voice}); }
void SilentBackend::stop(std::uint64_t id) noexcept { record({Call::Kind::stop, id}); }

}  // namespace earful
