#include "earful/banks.hpp"

#include <chrono>

#include "handles.hpp"
#include "readers.hpp"

namespace earful::python {
namespace {

struct PyBank : EngineRef {
    PyBank(const EngineRef& engine, Bank opened) : EngineRef(engine), bank(std::move(opened)) {}

    Bank bank;
};

/// A callable that can be copied and dropped without the GIL.
std::shared_ptr<py::object> shared_callable(const py::object& function, const char* name) {
    if (function.is_none()) return nullptr;
    if (PyCallable_Check(function.ptr()) == 0) throw py::type_error(std::string(name) + " must be a function or None");
    return {new py::object(function), [](py::object* held) {
                const py::gil_scoped_acquire gil;
                delete held;
            }};
}

/// What the function raises becomes the cause of a mistake.
template <class Convert>
auto file_callback(const std::shared_ptr<py::object>& function, Convert convert) {
    return [function, convert](const std::string& path) {
        const py::gil_scoped_acquire gil;
        try {
            return convert(call(*function, py::make_tuple(path)));
        } catch (py::error_already_set& error) {
            if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
            throw std::runtime_error(py::repr(error.value()).cast<std::string>());
        }
    };
}

Reader opened_file(const py::object& file) {
    const bool is_bytes = PyObject_CheckBuffer(file.ptr()) != 0;
    Reader reader = to_reader(is_bytes ? py::module_::import("io").attr("BytesIO")(file) : file);
    reader.name.clear();  // the bank gives its path
    return reader;
}

std::vector<std::string> listed_names(const py::object& names) {
    std::vector<std::string> all;
    for (const py::handle name : names) all.push_back(py::str(name));
    return all;
}

std::uint64_t hashed_stamp(const py::object& stamp) { return static_cast<std::uint64_t>(py::hash(stamp)); }

/// With no function it only looks for Ctrl-C, and seldom, since the wait for the GIL can be longer than a file's
/// decoding.
auto progress_callback(const std::shared_ptr<py::object>& function) {
    return [function](std::size_t done, std::size_t total) {
        thread_local std::chrono::steady_clock::time_point next_look;
        const auto now = std::chrono::steady_clock::now();
        if (!function && now < next_look) return;
        next_look = now + std::chrono::milliseconds(100);
        const py::gil_scoped_acquire gil;
        check_signals();
        if (function) call(*function, py::make_tuple(done, total));
    };
}

PreparedBank read_bank(const py::object& path, const py::object& open_file, const py::object& list_folder,
                       const py::object& stamp_file, std::int64_t max_bytes, const py::object& on_progress) {
    BankOptions options{.max_bytes = to_uint64(max_bytes, "max_bytes"),
                        .on_progress = progress_callback(shared_callable(on_progress, "on_progress"))};
    if (const auto function = shared_callable(open_file, "open_file"))
        options.files.open = file_callback(function, opened_file);
    if (const auto function = shared_callable(list_folder, "list_folder"))
        options.files.list = file_callback(function, listed_names);
    if (const auto function = shared_callable(stamp_file, "stamp_file"))
        options.files.stamp = file_callback(function, hashed_stamp);
    const auto bytes = py::module_::import("os").attr("fsencode")(path).cast<std::string>();
    const WithoutGil unlocked;
    return PreparedBank(std::u8string(bytes.begin(), bytes.end()), options);
}

PyBank open_bank(const PyScene& scene, const py::object& path, const py::object& open_file,
                 const py::object& list_folder, const py::object& stamp_file, std::int64_t max_bytes,
                 const py::object& on_progress) {
    const bool is_prepared = py::isinstance<PreparedBank>(path);
    const bool has_options = !open_file.is_none() || !list_folder.is_none() || !stamp_file.is_none() ||
                             !on_progress.is_none() || max_bytes != std::int64_t{limits::kClipBytes};
    if (is_prepared && has_options)
        throw py::type_error("a PreparedBank has been read already: give the options to it");
    const PreparedBank prepared = is_prepared
                                      ? path.cast<PreparedBank>()
                                      : read_bank(path, open_file, list_folder, stamp_file, max_bytes, on_progress);
    check_signals();
    return {scene, Bank(*scene.scene(), prepared)};
}

PreparedBank prepare_bank(const PyBank& self) {
    const WithoutGil unlocked;
    return self.bank.prepare();
}

void reload_bank(PyBank& self, const std::optional<PreparedBank>& given) {
    const PreparedBank prepared = given ? *given : prepare_bank(self);
    check_signals();
    const LockedScene scene = self.scene();
    self.bank.reload(prepared);
}

void close_bank(PyBank& self) {
    const LockedScene scene = self.scene();
    self.bank.close();
}

PySound sound_of_bank(const PyBank& self, const std::string& name) try {
    return {self, self.bank[name]};
} catch (const std::out_of_range& error) {
    throw py::key_error(error.what());
}

py::object entry_of_bank(const PyBank& self, const std::string& name) {
    sound_of_bank(self, name);
    const BankEntry entry = self.bank.entry(name);
    py::list takes;
    for (const BankTake& take : entry.takes) {
        const py::object file = py::module_::import("os").attr("fsdecode")(py::bytes(take.file));
        takes.append(record_type("BankTake")(file, take.clip ? py::cast(take.clip) : py::none(),
                                             from_loop_region(take.loop_region)));
    }
    return record_type("BankEntry")(entry.key, entry.line, entry.gain, entry.loop, py::tuple(takes));
}

void raise_bank_error(const BankError& error) {
    py::list mistakes;
    for (const BankMistake& each : error.mistakes())
        mistakes.append(record_type("BankMistake")(each.file, each.line, each.key, each.cause));
    const py::object type = py::module_::import("earful._earful").attr("BankError");
    const py::object raised = type(error.what());
    raised.attr("mistakes") = mistakes;
    for (const char* const field : {"file", "line", "key", "cause"}) raised.attr(field) = mistakes[0].attr(field);
    py::set_error(type, raised);
}

void bind_bank_error(py::module_& module) {
    PyObject* const type = PyErr_NewExceptionWithDoc(
        "earful.BankError",
        "A bank has mistakes, and its message has a line for each.\n\n"
        "`mistakes` lists them as BankMistakes. `file`, `line`, `key` and `cause` are those of the first.",
        PyExc_ValueError, nullptr);
    if (type == nullptr) throw py::error_already_set();
    module.attr("BankError") = py::reinterpret_steal<py::object>(type);
    // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
    py::register_exception_translator([](std::exception_ptr thrown) {
        try {
            if (thrown) std::rethrow_exception(thrown);
        } catch (const BankError& error) {
            raise_bank_error(error);
        }
    });
}

}  // namespace

void bind_banks(py::module_& module) {
    bind_bank_error(module);
    public_class<PreparedBank>(module, "PreparedBank", py::is_final(), R"(
A bank that has been read and decoded, on any thread, for `Bank` or `Bank.reload` to take with no I/O.

The options are those of Bank. Its mistakes are raised when a Bank takes it.
)")
        .def(py::init(&read_bank), "path"_a, py::kw_only(), "open_file"_a = py::none(), "list_folder"_a = py::none(),
             "stamp_file"_a = py::none(), "max_bytes"_a = limits::kClipBytes, "on_progress"_a = py::none());

    auto type = public_class<PyBank>(module, "Bank", py::is_final(), collected<PyBank>(), R"(
A game's audio from a TOML file, which reloads while it plays. `bank[name]` is a sound, a blend or a scatter.

path: of the file, or a PreparedBank.
open_file: for a pack. It takes a path with forward slashes, and gives bytes or an object with `read` and `seek`.
list_folder: gives the names in one of the pack's folders, where "." is the top. Wildcards need it.
stamp_file: gives any hashable value that changes when a file does. Without it, files are read again and compared.
max_bytes: of all its clips together.
on_progress: called with (done, total) after each sound file.

Raises BankError with every mistake, and then leaves the scene as it was. Its sounds stay until `close`.

>>> earful.save("hum.wav", np.zeros(4800), 48000)
>>> with open("game.toml", "w") as file:
...     print('version = 1', '[sounds.hum]', 'file = "hum.wav"', sep="\n", file=file)
>>> scene = earful.Engine().scene
>>> bank = earful.Bank(scene, "game.toml")
>>> hum = scene.play(bank["hum"])
>>> bank.names
['hum']
)");
    type.def(py::init(&open_bank), "scene"_a, "path"_a, py::kw_only(), "open_file"_a = py::none(),
             "list_folder"_a = py::none(), "stamp_file"_a = py::none(), "max_bytes"_a = limits::kClipBytes,
             "on_progress"_a = py::none());
    type.def("__getitem__", &sound_of_bank, "name"_a);
    type.def(
        "__contains__",
        [](const PyBank& self, const std::string& name) { return static_cast<bool>(self.bank.find(name)); }, "name"_a);
    type.def("__iter__", [](const PyBank& self) { return py::iter(py::cast(self.bank.names())); });
    type.def("__len__", [](const PyBank& self) { return self.bank.names().size(); });
    type.def("__enter__", [](const py::object& self) { return self; });
    type.def("__exit__", [](PyBank& self, const py::args&) { close_bank(self); });
    type.def("__repr__", [](const PyBank& self) {
        return self.bank.closed()
                   ? py::str("<Bank: closed>")
                   : py::str("<Bank: {} names, {} bytes>").format(self.bank.names().size(), self.bank.nbytes());
    });
    type.def_property_readonly(
        "names", [](const PyBank& self) { return self.bank.names(); },
        "Its sounds, then its blends, then its scatters.");
    type.def_property_readonly(
        "warnings", [](const PyBank& self) { return self.bank.warnings(); },
        "What did not stop it, such as a sound file's flaw.");
    type.def_property_readonly(
        "nbytes", [](const PyBank& self) { return self.bank.nbytes(); }, "What its clips take.");
    type.def_property_readonly(
        "closed", [](const PyBank& self) { return self.bank.closed(); }, "Whether `close` has been called.");
    type.def("entry", &entry_of_bank, "name"_a, "What the bank says of a name, as a BankEntry, for tools.");
    type.def(
        "changed",
        [](const PyBank& self, double quiet_for) {
            const WithoutGil unlocked;
            return self.bank.changed(quiet_for);
        },
        "quiet_for"_a = 0,
        R"(Whether the text or a sound file has changed since it was read for the last `reload`, even one that failed.

With `quiet_for`, only once calls that many seconds apart have seen the same, so that a save is over. From any thread.)");
    type.def("prepare", &prepare_bank,
             "The slow half of `reload`, from any thread: it reads the text and decodes what has changed.");
    type.def("reload", &reload_bank, "prepared"_a = py::none(),
             R"(Takes the changes while the game plays. Handles stay valid, and what has not changed is not touched.

All or nothing: it raises BankError and leaves the old bank playing. With a result of `prepare` it does no I/O.)");
    type.def("close", &close_bank, "Removes all that it added, but for buses that others still use.");
}

}  // namespace earful::python
