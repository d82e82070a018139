#include "bindings.hpp"

PYBIND11_MODULE(_earful, module) {
    using namespace earful::python;
    module.doc() = "The native half of earful. Import its names from `earful`.";
    module.attr("__version__") = EARFUL_VERSION;

    // A class comes before the functions whose signatures name it.
    bind_definitions(module);
    bind_sources(module);
    bind_backends(module);
    bind_effect(module);
    bind_hrtf(module);
    bind_engine(module);
    bind_effects(module);
    bind_files(module);
    bind_banks(module);
    bind_sofa(module);
    bind_speakers(module);
    bind_hearing(module);
    bind_rooms(module);

    explain_keywords(module);  // after every function is there
}
