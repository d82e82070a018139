#include "decoder.hpp"
#include "earful/files.hpp"

namespace earful {

std::string describe_format(const std::filesystem::path& path) {
    detail::ByteSource source(path);
    const int format = detail::Decoder(source).format();
    const auto name = [](int part) -> std::string {
        SF_FORMAT_INFO info{part, nullptr, nullptr};
        return sf_command(nullptr, SFC_GET_FORMAT_INFO, &info, sizeof info) == 0 ? info.name : "unknown";
    };
    const std::string container = name(format & SF_FORMAT_TYPEMASK);  // such as "WAV (Microsoft)"
    return container.substr(0, container.find(" (")) + ", " + name(format & SF_FORMAT_SUBMASK);
}

}  // namespace earful
