find_package(Threads REQUIRED)
find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
  message(FATAL_ERROR "earful::files and earful::device need pkg-config. On Debian or Ubuntu: apt install pkg-config")
endif()

# earful_require(<prefix> <pkg-config module> <Debian package> <option>) makes PkgConfig::<prefix>.
function(earful_require prefix module package option)
  pkg_check_modules(${prefix} IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${prefix}_FOUND)
    list(JOIN module ", " module)
    message(FATAL_ERROR "One of ${module} was not found. On Debian or Ubuntu: apt install ${package}. "
                        "To build without it: -D${option}=OFF")
  endif()
endfunction()

if(EARFUL_FILES)
  # libsndfile1-dev brings the others.
  earful_require(EARFUL_SNDFILE "sndfile>=1.1;ogg;vorbis;vorbisenc;opus" libsndfile1-dev EARFUL_FILES)
  earful_library(files include
    src/files/channels.cpp
    src/files/comments.cpp
    src/files/decoder.cpp
    src/files/describe.cpp
    src/files/load.cpp
    src/files/ogg_encoders.cpp
    src/files/replacement.cpp
    src/files/save.cpp
    src/files/sndfile.cpp
    src/files/source.cpp
    src/files/survey.cpp
    src/files/survey_chunks.cpp
    src/files/survey_mpeg.cpp
    src/files/survey_ogg.cpp
    src/streams/feeder.cpp
    src/streams/file_stream.cpp
    src/streams/playhead.cpp
    src/streams/sound_file.cpp
    src/streams/streamed_file.cpp
    src/streams/workers.cpp)
  target_link_libraries(earful_files
    PUBLIC earful::kernel
    PRIVATE PkgConfig::EARFUL_SNDFILE Threads::Threads)
endif()

if(EARFUL_DEVICE)
  earful_require(EARFUL_PORTAUDIO portaudio-2.0 portaudio19-dev EARFUL_DEVICE)
  earful_library(device include
    src/speakers/choice.cpp
    src/speakers/feed.cpp
    src/speakers/output.cpp
    src/speakers/portaudio.cpp
    src/speakers/speakers.cpp)
  target_link_libraries(earful_device
    PUBLIC earful::kernel
    PRIVATE PkgConfig::EARFUL_PORTAUDIO Threads::Threads ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:ole32>)
endif()

if(EARFUL_BANKS)
  add_subdirectory(banks)
endif()

if(EARFUL_SOFA)
  add_subdirectory(sofa)
endif()
