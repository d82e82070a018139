// libmysofa only parses and checks. Its own levelling goes by one direction, its resampling changes the gain, and its
// interpolation averages responses that begin at different times.
#include "earful/sofa.hpp"

#include <mysofa.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "../../src/quoted.hpp"
#include "earful/limits.hpp"

namespace earful {
namespace {

using ParsedSofa = std::unique_ptr<MYSOFA_HRTF, decltype(&mysofa_free)>;
using SofaPoint = std::array<float, 3>;  // +x ahead, +y left, +z up

/// The caller adds the file's name.
[[noreturn]] void refuse_sofa(const std::string& cause) { throw std::invalid_argument(cause); }

std::string_view sofa_attribute(const MYSOFA_ATTRIBUTE* list, std::string_view name) {
    for (; list != nullptr; list = list->next) {
        if (list->name != nullptr && list->value != nullptr && name == list->name) return list->value;
    }
    return "";
}

std::string sofa_fault(int code) {
    switch (code) {
        case MYSOFA_INVALID_ATTRIBUTES:
            return "it does not hold impulse responses (FIR) from a free field";
        case MYSOFA_INVALID_DIMENSIONS:
            return "it needs two receivers and one emitter";
        case MYSOFA_INVALID_DIMENSION_LIST:
            return "an array has dimensions that the convention does not allow";
        case MYSOFA_INVALID_COORDINATE_TYPE:
            return "its coordinates are neither cartesian nor spherical";
        case MYSOFA_ONLY_EMITTER_WITH_ECI_SUPPORTED:
            return "its EmitterPosition is not a single point at 0";
        case MYSOFA_ONLY_DELAYS_WITH_IR_OR_MR_SUPPORTED:
            return "its Data.Delay is not by ear, or by direction and ear";
        case MYSOFA_ONLY_THE_SAME_SAMPLING_RATE_SUPPORTED:
            return "it has more than one sample rate";
        case MYSOFA_RECEIVERS_WITH_RCI_SUPPORTED:
        case MYSOFA_RECEIVERS_WITH_CARTESIAN_SUPPORTED:
        case MYSOFA_INVALID_RECEIVER_POSITIONS:
            return "its ReceiverPosition is not a left ear and then a right one";
        case MYSOFA_ONLY_SOURCES_WITH_MC_SUPPORTED:
            return "it needs a SourcePosition for each measurement";
        default:
            return "its listener must face along +x (libmysofa's error " + std::to_string(code) + ")";
    }
}

void require_sofa_size(std::uintmax_t bytes) {
    if (bytes > limits::kSofaBytes)
        refuse_sofa("it has " + std::to_string(bytes) + " bytes, and the limit is " +
                    std::to_string(limits::kSofaBytes));
}

ParsedSofa parse_sofa(std::string_view contents) {
    require_sofa_size(contents.size());
    if (contents.empty()) refuse_sofa("it is empty");
    if (contents.starts_with("version https://git-lfs")) refuse_sofa("it is a Git LFS pointer; run git lfs pull");
    if (!contents.starts_with("\x89HDF\r\n\x1a\n")) refuse_sofa("it is not a SOFA file");
    int code = MYSOFA_OK;
    ParsedSofa sofa(mysofa_load_data(contents.data(), contents.size(), &code), mysofa_free);
    if (!sofa || code != MYSOFA_OK) {
        refuse_sofa("it is damaged, cut short, or not a SOFA file that libmysofa reads (its error " +
                    std::to_string(code) + ")");
    }
    const std::string_view convention = sofa_attribute(sofa->attributes, "SOFAConventions");
    if (convention != "SimpleFreeFieldHRIR")
        refuse_sofa("its convention is " + detail::in_quotes(convention) + ", not SimpleFreeFieldHRIR");
    code = mysofa_check(sofa.get());
    if (code != MYSOFA_OK) refuse_sofa(sofa_fault(code));
    return sofa;
}

/// What libmysofa leaves unchecked. Then every position is made cartesian.
void check_sofa_arrays(MYSOFA_HRTF& sofa) {
    const std::size_t count = sofa.M;
    const auto fits = [&](const MYSOFA_ARRAY& array, std::size_t each) {
        return array.elements == 0 || array.elements == each || array.elements == each * count;
    };
    if (sofa.DataIR.elements != 2 * count * sofa.N || sofa.SourcePosition.elements != 3 * count ||
        sofa.DataSamplingRate.elements == 0 || !fits(sofa.DataDelay, 2) || !fits(sofa.ListenerPosition, 3))
        refuse_sofa("an array is missing, or does not match its dimensions");

    const std::string_view type = sofa_attribute(sofa.SourcePosition.attributes, "Type");
    const std::string_view units = sofa_attribute(sofa.SourcePosition.attributes, "Units");
    if (type != "cartesian" && type != "spherical") refuse_sofa(sofa_fault(MYSOFA_INVALID_COORDINATE_TYPE));
    if (units.starts_with("rad")) refuse_sofa("its angles are in radians, and the convention's are in degrees");
    mysofa_tocartesian(&sofa);

    if (sofa.ListenerUp.elements < 3) return;
    // It often has no type of its own, and is then left in degrees.
    const float* const up = sofa.ListenerUp.values;
    if (up[1] != 90 && !(std::hypot(up[0], up[1]) < 0.01f * up[2])) refuse_sofa("its ListenerUp is not along +z");
}

/// The values of one measurement, from an array that has them for each, once for all, or not at all.
template <std::size_t Each>
std::array<float, Each> sofa_row(const MYSOFA_ARRAY& array, std::size_t index) {
    std::array<float, Each> row{};
    if (array.elements > 0) std::copy_n(array.values + index * Each % array.elements, Each, row.begin());
    return row;
}

struct SofaSource {
    std::size_t index;
    Vector offset;
    float distance;
};

/// In the file's order.
std::vector<SofaSource> furthest_sources(const MYSOFA_HRTF& sofa) {
    constexpr float kCellsPerUnit = 500;  // about a tenth of a degree
    std::vector<SofaSource> sources;
    std::map<std::array<long, 3>, std::size_t> places;
    for (std::size_t index = 0; index < sofa.M; ++index) {
        const SofaPoint source = sofa_row<3>(sofa.SourcePosition, index);
        const SofaPoint listener = sofa_row<3>(sofa.ListenerPosition, index);
        const Vector offset{listener[1] - source[1], source[2] - listener[2], listener[0] - source[0]};
        const float distance = std::hypot(offset.x, offset.y, offset.z);
        if (!(distance > 0 && std::isfinite(distance)))
            refuse_sofa("SourcePosition " + std::to_string(index) + " is at the listener, or not finite");
        const auto cell = [&](float part) { return std::lround(part / distance * kCellsPerUnit); };
        const auto [place, is_new] =
            places.try_emplace({cell(offset.x), cell(offset.y), cell(offset.z)}, sources.size());
        if (is_new) sources.push_back({index, offset, distance});
        if (distance > sources[place->second].distance) sources[place->second] = {index, offset, distance};
    }
    return sources;
}

Hrtf head_of_sofa(std::string_view contents, std::pmr::memory_resource* memory) {
    const ParsedSofa sofa = parse_sofa(contents);
    check_sofa_arrays(*sofa);
    const float rate = sofa->DataSamplingRate.values[0];
    if (!(rate >= limits::kMinEngineRate && rate <= limits::kMaxClipRate))
        refuse_sofa("its sample rate must be from 8000 to 384000 Hz, not " + std::to_string(rate));

    const std::size_t pair = std::size_t{2} * sofa->N;
    std::vector<Vector> directions;
    std::vector<float> responses;
    std::vector<float> delays;
    for (const SofaSource& source : furthest_sources(*sofa)) {
        const float* const samples = sofa->DataIR.values + source.index * pair;
        directions.push_back(source.offset);
        responses.insert(responses.end(), samples, samples + pair);
        for (const float delay : sofa_row<2>(sofa->DataDelay, source.index)) delays.push_back(delay);
    }
    return Hrtf({std::uint32_t(std::lround(rate)), directions, responses, delays, memory});
}

std::string read_sofa_file(const std::filesystem::path& path) {
    if (path.native().find(std::filesystem::path::value_type{}) != std::string::npos)
        refuse_sofa("its path has a null in it");
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(path, error);
    if (error) refuse_sofa(error.message());
    require_sofa_size(bytes);
    std::string contents(bytes, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(contents.data(), std::streamsize(bytes))) refuse_sofa(std::generic_category().message(errno));
    return contents;
}

template <class Load>
Hrtf naming_the_sofa(const std::string& name, const Load& load) {
    try {
        return load();
    } catch (const std::invalid_argument& error) {
        throw SofaError(name + " cannot be used as a head: " + error.what());
    }
}

}  // namespace

Hrtf load_hrtf(const std::filesystem::path& path, std::pmr::memory_resource* memory) {
    const std::u8string utf8 = path.u8string();
    return naming_the_sofa(detail::in_quotes(std::string(utf8.begin(), utf8.end())),
                           [&] { return head_of_sofa(read_sofa_file(path), memory); });
}

Hrtf load_hrtf(std::span<const std::byte> contents, std::pmr::memory_resource* memory) {
    return naming_the_sofa("the SOFA file in memory (" + std::to_string(contents.size()) + " bytes)", [&] {
        return head_of_sofa({reinterpret_cast<const char*>(contents.data()), contents.size()}, memory);
    });
}

}  // namespace earful
