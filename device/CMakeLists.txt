find_package(Threads REQUIRED)

# Links earful_<library> to what cmake/Dependencies.cmake lists for it.
function(earful_link_dependencies library)
  earful_find_dependencies(${library})
  if(missing)
    string(TOUPPER ${library} option)
    message(FATAL_ERROR "${missing}\nTo build without it: -DEARFUL_${option}=OFF")
  endif()
  target_link_libraries(earful_${library} PRIVATE ${needed})
endfunction()

if(EARFUL_FILES)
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
  target_link_libraries(earful_files PUBLIC earful::kernel PRIVATE Threads::Threads)
  earful_link_dependencies(files)
endif()

if(EARFUL_DEVICE)
  earful_library(device include
    src/speakers/choice.cpp
    src/speakers/feed.cpp
    src/speakers/output.cpp
    src/speakers/portaudio.cpp
    src/speakers/speakers.cpp)
  target_link_libraries(earful_device
    PUBLIC earful::kernel
    PRIVATE Threads::Threads ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:ole32>)
  earful_link_dependencies(device)
endif()

if(EARFUL_BANKS)
  add_subdirectory(banks)
endif()

if(EARFUL_SOFA)
  add_subdirectory(sofa)
endif()
