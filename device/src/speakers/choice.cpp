#include "choice.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>

#include "../quoted.hpp"
#include "portaudio.hpp"

namespace earful::detail {
namespace {

void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

std::string listing(const std::vector<Device>& devices) {
    std::string list;
    for (const Device& device : devices) append(list, std::to_string(device.index) + ' ' + in_quotes(device.name));
    return list;
}

std::string lower_case(std::string text) {
    for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

Device choose_by_name(const std::vector<Device>& outputs, const std::string& name) {
    std::vector<Device> matches;
    for (const Device& device : outputs) {
        if (device.name == name) return device;
        if (lower_case(device.name).find(lower_case(name)) != std::string::npos) matches.push_back(device);
    }
    if (matches.empty())
        throw DeviceError("no output device is named " + in_quotes(name) + "; the devices are " + listing(outputs));
    if (matches.size() > 1)
        throw DeviceError("several output devices match " + in_quotes(name) + ": " + listing(matches));
    return matches.front();
}

// PortAudio ends the name of an ALSA card's raw device with its address, as in "Name: USB Audio (hw:1,0)".
// The card's number, which changes when it is plugged in again, comes after the offset returned.
std::size_t raw_address(const std::string& name) {
    const std::size_t at = name.rfind("hw:");
    return name.ends_with(')') ? at : std::string::npos;
}

std::string without_card_number(std::string name) {
    if (const std::size_t at = raw_address(name); at != std::string::npos) name.erase(at, name.find(',', at) - at);
    return name;
}

Device find_again(const std::vector<Device>& outputs, const Device& wanted) {
    std::vector<Device> exact;
    std::vector<Device> moved;
    for (const Device& device : outputs) {
        if (device.host_api != wanted.host_api) continue;
        if (device.name == wanted.name && device.index == wanted.index) return device;
        if (device.name == wanted.name) exact.push_back(device);
        if (without_card_number(device.name) == without_card_number(wanted.name)) moved.push_back(device);
    }
    const std::vector<Device>& matches = exact.empty() ? moved : exact;
    if (matches.size() == 1) return matches.front();
    throw DeviceError("the device " + in_quotes(wanted.name) +
                      (matches.empty() ? " is not there" : " cannot be told from its twin") + "; the devices are " +
                      listing(outputs));
}

bool supports(const Device& device, const Request& request) {
    const PaStreamParameters parameters = parameters_for(device, request);
    return request.channels <= device.channels &&
           Pa_IsFormatSupported(nullptr, &parameters, request.sample_rate) == paFormatIsSupported;
}

std::string working_rates(const Device& device, Request request) {
    std::string list;
    for (const std::uint32_t rate : {8'000U, 16'000U, 22'050U, 32'000U, 44'100U, 48'000U, 88'200U, 96'000U, 192'000U}) {
        request.sample_rate = rate;
        if (supports(device, request)) append(list, std::to_string(rate));
    }
    return list.empty() ? std::to_string(device.sample_rate) : list;
}

std::string working_layouts(const Device& device, Request request) {
    std::string list;
    request.sample_rate = device.sample_rate;
    for (const Layout layout : {Layout::mono, Layout::stereo, Layout::quad, Layout::surround_51, Layout::surround_71}) {
        request.channels = channel_count(layout);
        if (supports(device, request)) append(list, std::string(name(layout)));
    }
    return list.empty() ? "none" : list;
}

}  // namespace

Wanted wanted_from(const DeviceChoice& choice) {
    return std::visit([](const auto& each) { return Wanted(each); }, choice);
}

Device choose(const std::vector<Device>& outputs, const Wanted& choice) {
    if (outputs.empty()) throw DeviceError("there is no audio output device; set allow_silent to run without one");
    if (const auto* name = std::get_if<std::string>(&choice)) return choose_by_name(outputs, *name);

    if (const auto* device = std::get_if<Device>(&choice)) return find_again(outputs, *device);

    const int* index = std::get_if<int>(&choice);
    for (const Device& device : outputs) {
        if (index != nullptr ? device.index == *index : device.is_default) return device;
    }
    throw DeviceError((index != nullptr ? "no output device has index " + std::to_string(*index)
                                        : "no output device is the default") +
                      "; the devices are " + listing(outputs));
}

// ALSA's named devices, and the drivers of analogue and HDMI cards, have that order. USB's driver reorders nothing.
bool takes_alsa_order(const Device& device) {
    return raw_address(device.name) == std::string::npos || device.name.find("USB") == std::string::npos;
}

PaStreamParameters parameters_for(const Device& device, const Request& request) {
    return {.device = device.index,
            .channelCount = static_cast<int>(request.channels),
            .sampleFormat = paFloat32,
            .suggestedLatency = request.latency,
            .hostApiSpecificStreamInfo = nullptr};
}

std::string explain(PaError error, const Device& device, const Request& request) {
    const std::string subject = "the device " + in_quotes(device.name);
    if (error == paInvalidChannelCount) {
        return subject + " cannot play " + std::to_string(request.channels) + " channels; it takes up to " +
               std::to_string(device.channels) + ", and these layouts work: " + working_layouts(device, request);
    }
    if (error == paInvalidSampleRate) {
        return subject + " cannot play at " + std::to_string(request.sample_rate) +
               " Hz; these values of the engine's sample_rate work: " + working_rates(device, request);
    }
    return subject + " cannot be opened: " + error_text(error);
}

}  // namespace earful::detail
