// Heads from SOFA files (AES69) of the SimpleFreeFieldHRIR convention. Link earful::sofa.
//
// libmysofa reads them, and it is no hardened parser: load only files that you trust.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory_resource>
#include <span>
#include <stdexcept>

#include "earful/hrtf.hpp"

namespace earful {

/// Names the file and the cause.
class SofaError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Levelled as the built-in head is. Of a direction that was measured at several distances, the furthest is taken.
/// `memory` is for the head; null is the default resource. From any thread. Throws SofaError.
[[nodiscard]] Hrtf load_hrtf(const std::filesystem::path& path, std::pmr::memory_resource* memory = nullptr);
[[nodiscard]] Hrtf load_hrtf(std::span<const std::byte> contents, std::pmr::memory_resource* memory = nullptr);

}  // namespace earful
