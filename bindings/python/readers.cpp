// A Python file object as a Reader, which the streams' workers call from threads of their own.
#include "readers.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <thread>

namespace earful::python {
namespace {

std::atomic<bool> interpreter_exits = false;
std::atomic<int> threads_entering = 0;

// Runs `enter` unless the interpreter has begun to exit, which in turn waits for it.
template <class Enter>
bool unless_exiting(const Enter& enter) {
    ++threads_entering;
    const bool allowed = !interpreter_exits;
    if (allowed) enter();
    --threads_entering;
    return allowed;
}

class FileObject {
public:
    explicit FileObject(const py::object& file) : file_(file.inc_ref()) {}
    FileObject(const FileObject&) = delete;
    FileObject& operator=(const FileObject&) = delete;

    // A worker must not wait for the GIL here: other streams may be waiting for that worker.
    ~FileObject() {
        const auto release = [](void* file) {
            Py_DECREF(static_cast<PyObject*>(file));
            return 0;
        };
        unless_exiting([&] {
            if (PyGILState_Check() != 0) {
                release(file_.ptr());
            } else {
                release_later(file_.ptr());
            }
        });
    }

    /// One for each object, so that streams that share an object also share its lock. Needs the GIL.
    static std::shared_ptr<FileObject> of(const py::object& file) {
        static std::map<PyObject*, std::weak_ptr<FileObject>> known;
        static std::size_t sweep_at = 0;
        if (known.size() > sweep_at) {
            std::erase_if(known, [](const auto& each) { return each.second.expired(); });
            sweep_at = 2 * known.size();
        }
        std::shared_ptr<FileObject> object = known[file.ptr()].lock();
        if (!object) known[file.ptr()] = object = std::make_shared<FileObject>(file);
        return object;
    }

    std::size_t read(std::uint64_t offset, std::span<std::byte> into) {
        return with_gil([&] {
            call(file_.attr("seek"), py::make_tuple(offset));
            const py::bytes bytes = read_bytes(into.size());
            const std::string_view view = bytes;
            std::memcpy(into.data(), view.data(), std::min(view.size(), into.size()));
            return view.size();
        });
    }

    std::uint64_t size() {
        return with_gil([&] {
            py::object end = call(file_.attr("seek"), py::make_tuple(0, 2));
            if (end.is_none() && py::hasattr(file_, "tell")) end = call(file_.attr("tell"), py::tuple());
            if (!end.is_none()) return end.cast<std::uint64_t>();
            std::uint64_t size = 0;
            call(file_.attr("seek"), py::make_tuple(0));
            while (const std::size_t count = py::len(read_bytes(1 << 20))) size += count;
            return size;
        });
    }

private:
    // Python's own queue of pending calls is short, so it is given one call for all that wait.
    static void release_later(PyObject* file) {
        static auto* const mutex = new std::mutex;
        static auto* const files = new std::vector<PyObject*>;
        const auto release_all = [](void*) {
            std::unique_lock lock(*mutex);
            const std::vector<PyObject*> taken = std::exchange(*files, {});
            lock.unlock();
            for (PyObject* const each : taken) Py_DECREF(each);
            return 0;
        };
        std::unique_lock lock(*mutex);
        files->push_back(file);
        lock.unlock();
        Py_AddPendingCall(release_all, nullptr);
    }

    [[nodiscard]] py::bytes read_bytes(std::size_t count) const {
        const py::object result = call(file_.attr("read"), py::make_tuple(count));
        if (PyObject_CheckBuffer(result.ptr()) == 0) {
            throw std::runtime_error(std::string("its read gave ") + Py_TYPE(result.ptr())->tp_name +
                                     ", not bytes; a file must be opened with 'rb'");
        }
        return py::reinterpret_steal<py::bytes>(PyBytes_FromObject(result.ptr()));
    }

    // A Python exception cannot leave the GIL, so it leaves as text.
    template <class Work>
    auto with_gil(const Work& work) -> decltype(work()) {
        const std::scoped_lock lock(turn_);
        std::optional<py::gil_scoped_acquire> gil;
        if (!unless_exiting([&] { gil.emplace(); })) throw std::runtime_error("Python is exiting");
        try {
            return work();
        } catch (py::error_already_set& error) {
            if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
            throw std::runtime_error(py::str("{}: {}")
                                         .format(error.type().attr("__name__"), error.value())
                                         .attr("encode")("utf-8", "replace")
                                         .cast<std::string>());
        }
    }

    py::handle file_;
    std::mutex turn_;  // the GIL may pass to another thread between a seek and its read
};

}  // namespace

Reader to_reader(const py::object& file) {
    Reader reader;
    if (const py::object name = py::getattr(file, "name", py::none());
        py::isinstance<py::str>(name) || py::hasattr(name, "__fspath__")) {
        reader.name = py::module_::import("os").attr("fsencode")(name).cast<std::string>();
    }
    const std::shared_ptr<FileObject> object = FileObject::of(file);
    try {
        const WithoutGil unlocked;
        reader.size = object->size();
    } catch (const std::runtime_error& error) {
        check_signals();
        throw SoundFileError(py::str("{!r} could not be read: its size is found with seek(0, 2), which failed: {}")
                                 .format(file, error.what()));
    }
    const auto offset = std::make_shared<std::uint64_t>();
    reader.seek = [offset](std::uint64_t to) { *offset = to; };
    reader.read = [object, offset](std::span<std::byte> into) { return object->read(*offset, into); };
    return reader;
}

void bind_readers() {
    py::module_::import("atexit").attr("register")(py::cpp_function([] {
        interpreter_exits = true;
        const WithoutGil unlocked;
        while (threads_entering > 0) std::this_thread::yield();
    }));
    // A child has none of the threads that were counted.
    if (const py::module_ os = py::module_::import("os"); py::hasattr(os, "register_at_fork")) {
        os.attr("register_at_fork")("after_in_child"_a = py::cpp_function([] { threads_entering = 0; }));
    }
}

}  // namespace earful::python
