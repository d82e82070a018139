#include "contents.hpp"

#include <algorithm>
#include <utility>

#include "finder.hpp"

namespace earful::detail::banks {
namespace {

// A file that is larger takes longer to save than its stamp takes to tick. A stream is never read whole.
constexpr std::uint64_t kComparedClipBytes = std::uint64_t{64} << 20U;
constexpr std::uint64_t kComparedStreamBytes = std::uint64_t{64} << 10U;

/// Whether the text's last table is the old text's, broken off inside a line. The tables above it may have been edited.
/// A text that ends between lines may be a deletion.
bool is_broken_off(std::string_view text, std::string_view old) {
    if (text.empty() || text.ends_with('\n')) return false;
    const std::size_t header = text.rfind("\n[");
    const std::string_view table =
        old.starts_with(text) || header == std::string_view::npos ? text : text.substr(header);
    const std::size_t at = old.find(table);
    if (at == std::string_view::npos) return false;
    const std::string_view lost = old.substr(at + table.size());
    const std::size_t line_end = lost.find_first_of("\r\n");
    return line_end != 0 && lost.find('=', line_end) != std::string_view::npos;
}

bool tells_of_a_cut(const std::string& flaw) {
    return flaw.find(" ends early") != std::string::npos || flaw.find(" its data size written") != std::string::npos;
}

/// Of all formats, only FLAC shows that it is cut short no sooner than when it is decoded.
void check_end_of_flac(const Reader& reader, const WarningHandler& on_warning) {
    constexpr std::string_view kMagic = "fLaC";
    std::string start(kMagic.size(), '\0');
    reader.seek(0);
    if (reader.read(std::as_writable_bytes(std::span(start))) != start.size() || start != kMagic) return;
    const WarningHandler on_flaw = [&](const std::string& flaw) {
        if (tells_of_a_cut(flaw)) on_warning(flaw);
    };
    static_cast<void>(load(reader, {.on_warning = on_flaw, .storage = ClipStorage::int16}));
}

bool sounds_the_same(const Clip& a, const Clip& b) {
    const auto format = [](const Clip& clip) {
        return std::tuple(clip.sample_rate(), clip.channels(), clip.scale(), clip.loop_region());
    };
    if (!a || !b || format(a) != format(b)) return false;
    for (std::uint32_t channel = 0; channel < a.channels(); ++channel) {
        if (!std::ranges::equal(a.channel(channel), b.channel(channel)) ||
            !std::ranges::equal(a.channel_int16(channel), b.channel_int16(channel)))
            return false;
    }
    return true;
}

Clip with_loop_region(const Clip& clip, LoopRegion region, const LoadOptions& options) {
    std::vector<float> interleaved(std::size_t{clip.frames()} * clip.channels());
    std::vector<float> row(clip.frames());
    for (std::uint32_t channel = 0; channel < clip.channels(); ++channel) {
        clip.read(channel, 0, row);
        for (std::size_t frame = 0; frame < row.size(); ++frame)
            interleaved[frame * clip.channels() + channel] = row[frame];
    }
    return Clip(interleaved,
                {clip.sample_rate(), clip.channels(), region, options.max_bytes, options.memory, options.storage});
}

FileKey file_key(const SoundEntry& sound, const std::string& path) {
    const LoopRegion region = sound.loop_region.value_or(LoopRegion{});
    return {path, sound.storage, region.start, region.end};
}

class FileLoader {
public:
    FileLoader(Contents& contents, Watch& watch, const Contents* playing)
        : contents_(contents), watch_(watch), origin_(*watch.origin), playing_(playing) {}

    void run() {
        Finder finder(origin_.files, origin_.path, &contents_.mistakes);
        for (SoundEntry& sound : contents_.description.sounds) find_takes(finder, sound);
        std::size_t done = 0;
        for (auto& [key, file] : contents_.files) {
            load_file(key, file);
            watch_.files.push_back(file.state);
            if (origin_.options.on_progress) origin_.options.on_progress(++done, contents_.files.size());
        }
        for (const Use& use : uses_) hand_out(use);
    }

private:
    struct Use {
        SoundEntry* sound;
        std::size_t take;
        const Place* place;
    };

    void find_takes(Finder& finder, SoundEntry& sound) {
        Mistakes& mistakes = contents_.mistakes;
        for (const Reference& file : sound.files) {
            const auto [place, fresh] = found_.try_emplace(file.name);
            const Found& found = fresh ? place->second = finder.find(file.name) : place->second;
            if (fresh) watch_.matches.emplace(file.name, found.paths);
            if (fresh && !found.warning.empty()) mistakes.warn(file.place, found.warning);
            if (!found.problem.empty()) mistakes.add(file.place, found.problem);
            const std::size_t count = sound.takes.size() + found.paths.size();
            if (sound.storage == Storage::streamed && count > 1) {
                return mistakes.add(file.place,
                                    quote(sound.name) + " is streamed, so it takes one file and not several");
            }
            if (count > limits::kClipsPerSound) {
                return mistakes.add(file.place, "that makes " + std::to_string(count) + " files, and the limit is " +
                                                    std::to_string(limits::kClipsPerSound));
            }
            for (const std::string& path : found.paths) {
                uses_.push_back({&sound, sound.takes.size(), &file.place});
                sound.takes.push_back({path});
                contents_.files.try_emplace(file_key(sound, path));
            }
        }
    }

    void load_file(const FileKey& key, LoadedFile& file) {
        const LoadedFile* old = nullptr;
        if (playing_ != nullptr) {
            if (const auto found = playing_->files.find(key); found != playing_->files.end()) old = &found->second;
        }
        if (old != nullptr && old->state->difference(origin_.files) == 0) {
            file = *old;
        } else {
            const bool streamed = std::get<Storage>(key) == Storage::streamed;
            file.state = std::make_shared<FileState>(origin_.files, std::get<std::string>(key),
                                                     streamed ? kComparedStreamBytes : kComparedClipBytes);
            try {
                file.audio = decode(key, file.flaws);
                check_whole(file, old);
                if (old != nullptr && sounds_the_same(file.audio->clip, old->audio->clip)) file.audio = old->audio;
            } catch (const std::exception& error) {
                file.flaws = {cause_of(error, std::get<std::string>(key))};
                file.audio = nullptr;
            }
        }
        if (file.audio) contents_.nbytes += file.audio->clip.nbytes();
    }

    [[nodiscard]] std::string cause_of(const std::exception& error, const std::string& path) const {
        const std::string cause = error.what();
        if (cause.ends_with("raise max_bytes")) {  // it knows only of what was left for this file
            return quote(path) + " is too large: with it the bank's clips pass max_bytes, which is " +
                   std::to_string(origin_.options.max_bytes) + "; give long sounds storage = \"streamed\"";
        }
        return dynamic_cast<const SoundFileError*>(&error) != nullptr ? cause : quote(path) + ": " + cause;
    }

    /// A bank opens with a file that is cut short, but one that is playing does not take it in.
    void check_whole(const LoadedFile& file, const LoadedFile* old) const {
        if (!file.state->has_same_stamp(origin_.files)) throw std::runtime_error("it is still being saved");
        if (playing_ == nullptr || (old != nullptr && old->flaws == file.flaws)) return;
        if (const auto cut = std::ranges::find_if(file.flaws, tells_of_a_cut); cut != file.flaws.end())
            throw SoundFileError(*cut + "; it may be half saved");
    }

    [[nodiscard]] std::shared_ptr<const Audio> decode(const FileKey& key, std::vector<std::string>& flaws) const {
        static std::atomic<std::uint64_t> serials = 0;
        const auto& [path, storage, loop_start, loop_end] = key;
        const auto region = loop_end != 0 ? std::optional(LoopRegion{loop_start, loop_end}) : std::nullopt;
        const WarningHandler on_warning = [&](const std::string& flaw) { flaws.push_back(flaw); };
        const FileSystem& files = origin_.files;
        Audio audio{++serials};
        if (storage == Storage::streamed) {
            // By its path, so that it holds no open file while it is silent.
            const FileStreamDef def{region, on_warning};
            audio.streamed = files.on_disk() ? std::make_shared<StreamedFile>(files.disk_path(path), def)
                                             : std::make_shared<StreamedFile>(files.open(path), def);
            if (playing_ != nullptr) check_end_of_flac(files.open(path), on_warning);
        } else {
            const std::uint64_t budget = origin_.options.max_bytes;
            const LoadOptions options{budget - std::min(budget, contents_.nbytes), on_warning, origin_.options.memory,
                                      storage == Storage::int16 ? ClipStorage::int16 : ClipStorage::float32};
            audio.clip = load(files.open(path), options);
            if (region) audio.clip = with_loop_region(audio.clip, *region, options);
        }
        return std::make_shared<const Audio>(std::move(audio));
    }

    void hand_out(const Use& use) {
        Take& take = use.sound->takes[use.take];
        const LoadedFile& file = contents_.files.at(file_key(*use.sound, take.path));
        take.audio = file.audio;
        for (const std::string& flaw : file.flaws) {
            if (!file.audio) contents_.mistakes.add(*use.place, flaw);
            if (file.audio && told_.insert(flaw).second) contents_.mistakes.warn(*use.place, flaw);
        }
    }

    Contents& contents_;
    Watch& watch_;
    const Origin& origin_;
    const Contents* playing_;
    std::unordered_map<std::string, Found> found_;
    std::vector<Use> uses_;
    std::set<std::string> told_;
};

/// For a bank whose own name is mistyped, or is in the wrong letter case.
std::string hint_for_bank(const Origin& origin, Mistakes& mistakes) try {
    if (!origin.files.can_list()) return {};
    const std::filesystem::path path = path_of(origin.path);
    const std::string typed = utf8_of(path.filename());
    const std::vector<std::string> names = origin.files.list(utf8_of(path.parent_path()));
    if (std::ranges::find(names, typed) != names.end()) return {};
    return mistakes.hint(typed, std::vector<std::string_view>(names.begin(), names.end()));
} catch (const std::exception&) {
    return {};  // its folder is missing too
}

/// False if there is none to look at.
bool read_text(Contents& contents, Watch& watch, const Contents* playing) {
    const Origin& origin = *watch.origin;
    const auto state = std::make_shared<FileState>(origin.files, origin.path, limits::kBankBytes);
    watch.files.push_back(state);
    try {
        contents.text = origin.files.read(origin.path, limits::kBankBytes);
        if (!state->has_same_stamp(origin.files)) throw std::runtime_error("it is still being saved");
    } catch (const std::exception& error) {
        contents.mistakes.add(
            {}, std::string("it cannot be read: ") + error.what() + hint_for_bank(origin, contents.mistakes));
        return false;
    }
    if (playing == nullptr || !is_broken_off(contents.text, playing->text)) return true;
    const auto line = static_cast<std::uint32_t>(std::ranges::count(contents.text, '\n') + 1);
    contents.mistakes.add(
        {line}, "it breaks off in the middle of this line, and may be half saved; if it is whole, end the line");
    return false;
}

}  // namespace

std::uint64_t Watch::difference() const {
    std::uint64_t digest = 0;
    for (const auto& file : files) {
        if (const std::uint64_t now = file->difference(origin->files); now != 0) digest = mixed(digest, now) | 1U;
    }
    Finder finder(origin->files, origin->path, nullptr);
    for (const auto& [typed, paths] : matches) {
        const Found found = finder.find(typed);
        if (found.paths == paths) continue;
        digest |= 1U;
        for (const std::string& path : found.paths) digest = mixed(digest, origin->files.stamp(path).value) | 1U;
    }
    return digest;
}

std::shared_ptr<const Contents> read_contents(const std::shared_ptr<const Origin>& origin, const Contents* playing) {
    const auto watch = std::make_shared<Watch>(Watch{origin});
    const auto contents = std::make_shared<Contents>(Contents{watch, Mistakes(origin->path)});
    if (!read_text(*contents, *watch, playing)) return contents;
    if (const auto root = parse_document(contents->text, contents->mistakes))
        contents->description = describe(*root, contents->mistakes);
    FileLoader(*contents, *watch, playing).run();
    return contents;
}

}  // namespace earful::detail::banks
