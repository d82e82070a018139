# For a cross build that has no packages of its own: targets for dependencies whose headers serve any system. As with
# host-xsimd.cmake, the headers are shown through a folder that holds nothing else. A toolchain file names this file in
# CMAKE_PROJECT_earful_INCLUDE.

# earful_host_headers(<target> <file or folder in /usr/include>...)
function(earful_host_headers target)
  set(folder ${CMAKE_BINARY_DIR}/host-headers)
  file(MAKE_DIRECTORY ${folder})
  foreach(path IN LISTS ARGN)
    if(NOT EXISTS /usr/include/${path})
      return()  # the library that needs it says what to install
    endif()
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK /usr/include/${path} ${folder}/${name} SYMBOLIC)
  endforeach()
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${folder})
endfunction()

earful_host_headers(Boost::headers boost)
earful_host_headers(tomlplusplus::tomlplusplus toml++)

# Nothing is linked for macOS, so there the headers of compiled libraries are enough too.
if(APPLE)
  earful_host_headers(SndFile::sndfile sndfile.h)
  earful_host_headers(Ogg::ogg ogg)
  earful_host_headers(Vorbis::vorbis vorbis)
  earful_host_headers(Vorbis::vorbisenc vorbis)
  earful_host_headers(Opus::opus opus/opus.h opus/opus_defines.h opus/opus_multistream.h opus/opus_types.h)
  earful_host_headers(mysofa::mysofa-shared mysofa.h)
  earful_host_headers(portaudio portaudio.h)
endif()
