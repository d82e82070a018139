// What reading and writing share of libogg.
#pragma once

#include <ogg/ogg.h>

#include <cstddef>
#include <string>

namespace earful::detail {

/// A C library's struct that is cleared at the end of its scope. All zeros must be fit to clear.
template <class State, auto Clear>
struct Cleared : State {
    Cleared() noexcept : State{} {}
    ~Cleared() { Clear(this); }
    Cleared(const Cleared&) = delete;
    Cleared& operator=(const Cleared&) = delete;
};

using OggStream = Cleared<ogg_stream_state, ogg_stream_clear>;

inline std::string bytes_of(const ogg_page& page) {
    return std::string(page.header, page.header + page.header_len).append(page.body, page.body + page.body_len);
}

}  // namespace earful::detail
